"""Pictures of graphs: a `scene` says what to show, `layout` where, and `svg` and `page` how."""
