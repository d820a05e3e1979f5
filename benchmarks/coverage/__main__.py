"""Run the coverage studies, and print their tables or write them into a page of the manual."""

import argparse
import logging
import re
from pathlib import Path

from benchmarks.coverage.designs import Effort
from benchmarks.coverage.tables import STUDIES


def with_table(page: str, study: str, table: str) -> str:
    """`page` with `table` between the comments that mark the study's place."""
    start, end = f"<!-- {study} -->", f"<!-- /{study} -->"
    page, found = re.subn(f"{start}.*?{end}", f"{start}\n{table}\n{end}", page, flags=re.DOTALL)
    if not found:
        raise SystemExit(f"The page has no place for the table: it lacks {start} and {end}.")
    return page


def studies_on(page: str) -> list[str]:
    if not (found := [study for study in STUDIES if f"<!-- {study} -->" in page]):
        raise SystemExit("The page has no place for a table, such as <!-- rows -->.")
    return found


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.coverage", description=__doc__)
    parser.add_argument(
        "--study",
        action="append",
        choices=STUDIES,
        help="by default, all, or all those on the page",
    )
    parser.add_argument("--simulations", type=int, default=Effort.n_simulations, help="in a cell")
    parser.add_argument("--resamples", type=int, default=Effort.n_resamples)
    parser.add_argument("--seed", type=int, default=Effort.seed, help="also deals another grid")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="the page to update")
    parser.add_argument("--verbose", action="store_true", help="log every cell's figures")
    given = parser.parse_args()
    logging.basicConfig(level="INFO" if given.verbose else "WARNING", format="%(message)s")
    by_default = studies_on(given.markdown.read_text("utf-8")) if given.markdown else STUDIES
    for study in given.study or by_default:
        table = STUDIES[study](Effort(given.simulations, given.resamples, given.seed))
        print(table, end="\n\n", flush=True)
        if given.markdown:
            page = with_table(given.markdown.read_text("utf-8"), study, table)
            given.markdown.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
