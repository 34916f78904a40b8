// Settings from environment variables. One that is set but empty counts as unset.
local env = std.extVar('ENV');

{
  optional(name, default):: if std.objectHas(env, name) && env[name] != '' then env[name] else default,
  required(name):: self.optional(name, error 'set the environment variable ' + name),
}
