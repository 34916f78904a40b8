"""`amr-gs export`."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", help="a model.tar.gz from `allennlp train`")
    parser.add_argument("output", type=Path, help="the archive to write")
    parser.add_argument(
        "--overrides",
        default="",
        metavar="JSON",
        help="changes to keep in its config, such as '{\"model.search.beam_size\": 4}'",
    )


def run(args: argparse.Namespace) -> int:
    from allennlp.common.checks import ConfigurationError
    from allennlp.common.plugins import import_plugins

    from amr_gs_allen.errors import AmrError
    from amr_gs_allen.models.export import export

    import_plugins()
    try:
        export(args.archive, args.output, args.overrides)
    except (ConfigurationError, ValueError) as error:
        raise AmrError(str(error)) from error
    print(f"{args.output}: {args.output.stat().st_size / 1e6:.1f} MB")
    return 0
