"""`fastroc screen`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fastroc.cli import options as shared
from fastroc.cli.output import (
    Format,
    FormatOption,
    ReportOption,
    check_report,
    fail,
    file_errors,
    library_messages,
    show,
    warn,
)

if TYPE_CHECKING:
    from fastroc.screening import Compounds

_N_QUERIES = 5
_MOST_REPEATS = 1000
_MOST_LISTED = 20


def screen(
    actives: Annotated[
        Path, Argument(metavar="ACTIVES", help="A SMILES (.smi, .ism), SDF or FPS file.")
    ],
    decoys: Annotated[Path, Argument(metavar="DECOYS", help="Another such file.")],
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="Queries; without it, some actives are drawn.")
    ] = None,
    n_queries: Annotated[
        int | None, Option(min=1, metavar="N", help=f"Actives to draw; by default {_N_QUERIES}.")
    ] = None,
    repeats: Annotated[
        int, Option(min=1, max=_MOST_REPEATS, metavar="N", help="How often to draw them.")
    ] = 1,
    fingerprint: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="morgan (the default), rdkit, atom_pair, torsion or maccs. Repeatable.",
        ),
    ] = None,
    radius: Annotated[
        int | None, Option(min=0, metavar="N", help="Of Morgan fingerprints; by default 2.")
    ] = None,
    bits: Annotated[
        int | None, Option(min=1, metavar="N", help="A fingerprint's length; by default 2048.")
    ] = None,
    scores: Annotated[
        Path | None, Option(metavar="OUT.csv", help="Write each molecule's scores here.")
    ] = None,
    metric: shared.MetricOption = None,
    missing: shared.MissingOption = shared.Missing.omit,
    output_format: FormatOption = Format.table,
    report: ReportOption = None,
    resamples: shared.ResamplesOption = shared.RESAMPLES,
    seed: shared.SeedOption = 0,
    confidence: shared.ConfidenceOption = shared.CONFIDENCE,
    method: shared.MethodOption = shared.Method.auto,
    stratify: shared.StratifyOption = shared.Stratify.auto,
    jobs: shared.JobsOption = None,
) -> None:
    """Rank actives and decoys by their similarity to queries, and measure the enrichment."""
    if queries is not None and (n_queries is not None or repeats > 1):
        fail("--n-queries and --repeats draw queries from the actives. Drop them, or --queries.")
    options = shared.resampling_options(resamples, seed, confidence, method, stratify)
    options |= {"metrics": metric or "screen", "nan_policy": str(missing), "n_jobs": jobs}

    from fastroc import screening
    from fastroc.files.outputs import check_destination
    from fastroc.ranking.metric import ThresholdMetric
    from fastroc.ranking.names import select

    with library_messages():
        chosen = {name: select(name, True)[0] for name in metric or []}
    for name, found in chosen.items():
        if isinstance(found, ThresholdMetric):
            fail(f"{name} needs a threshold. Write --scores, and give them to fastroc evaluate.")
    paths = [actives, decoys, *([queries] if queries else [])]
    with library_messages(), file_errors():
        if scores is not None:
            check_destination("--scores", scores, (".csv",), paths)
        check_report(report, paths)
        files = screening.read_compounds(paths, fingerprint or [], radius, bits, jobs)
        for file in files:
            _report_unparsed(file)
        library, query_file = screening.Library(*files[:2]), files[2] if queries else None
        library.check_room(repeats)
        if query_file is None:
            draws = screening.draw_queries(library.actives, n_queries or _N_QUERIES, repeats, seed)
            searches = [library.search(library.actives, rows, jobs) for rows in draws]
        else:
            searches = [library.search(query_file, query_file.valid.nonzero()[0], jobs)]
        if scores is not None:
            screening.write_scores(scores, library, searches)
        result = screening.evaluate_screen(library, query_file, searches, **options)
    show(result, output_format, report, title=f"Screen of {actives.name} and {decoys.name}")


def _report_unparsed(file: "Compounds") -> None:
    unparsed = file.unparsed()
    for molecule in unparsed[:_MOST_LISTED]:
        warn(f"{file.path}, line {molecule['line']} does not parse: {molecule['reason']}.")
    if len(unparsed) > _MOST_LISTED:
        more = len(unparsed) - _MOST_LISTED
        warn(f"{file.path}: {more:,} more do not parse. --format json lists them all.")
