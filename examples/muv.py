"""Similarity screens of the 17 MUV targets, with two fingerprints compared on the same queries.

    python examples/muv.py DIR [--targets N] [--figure FIGURE.png]

MUV is by Rohrer and Baumann 2009. DIR holds the lists that Riniker and Landrum 2013 made of it,
cmp_list_MUV_*_actives.dat.gz and cmp_list_MUV_*_decoys.dat.gz, from rdkit/benchmarking_platform.
"""

import argparse
from pathlib import Path

import numpy as np

import fastroc
from fastroc import chem

KINDS = ("morgan", "torsion")
N_QUERIES = 5

parser = argparse.ArgumentParser(description="Screen the MUV targets by similarity.")
parser.add_argument("folder", type=Path, metavar="DIR", help="the folder of MUV lists")
parser.add_argument("--targets", type=int, metavar="N", help="only the first N, for a quick run")
parser.add_argument("--figure", type=Path, help="save forest plots of the targets here")
args = parser.parse_args()
paths = sorted(args.folder.glob("cmp_list_MUV_*_actives.dat.gz"))[: args.targets]
if not paths:
    parser.error(f"{args.folder} holds no cmp_list_MUV_*_actives.dat.gz")

smiles: list[str] = []
targets: list[str] = []
labels: list[bool] = []
for path in paths:
    actives = chem.read_molecules(path).structures
    decoys = chem.read_molecules(path.with_name(path.name.replace("actives", "decoys"))).structures
    smiles += actives + decoys
    labels += [True] * len(actives) + [False] * len(decoys)
    targets += [f"MUV-{path.name.split('_')[3]}"] * (len(actives) + len(decoys))
target, active = np.array(targets), np.array(labels)

# The targets share most of their decoys, so each compound is fingerprinted once.
distinct, compound = np.unique(np.array(smiles, object), return_inverse=True)
fingerprints = {kind: chem.fingerprints(distinct, kind=kind) for kind in KINDS}
parsed = fingerprints[KINDS[0]].valid[compound]

rng = np.random.default_rng(0)
scores = {kind: np.empty(len(smiles)) for kind in KINDS}
kept = np.ones(len(smiles), bool)
for name in np.unique(target):
    rows = target == name
    queries = rng.choice(compound[rows & active & parsed], N_QUERIES, replace=False)
    kept[rows] = ~np.isin(compound[rows], queries)  # A query would only find itself.
    for kind, bits in fingerprints.items():
        scores[kind][rows] = chem.max_similarity(bits[compound[rows]], bits[queries])

print(
    f"{len(paths)} targets, {len(smiles):,} rows ({np.sum(~parsed):,} do not parse), "
    f"{len(distinct):,} distinct SMILES.\nEach target has one draw of {N_QUERIES} actives as "
    "queries, which are left out of its evaluation.\n"
)
result = fastroc.evaluate_targets(
    active[kept],
    {kind: found[kept] for kind, found in scores.items()},
    by=target[kept],
    metrics="screen",
    nan_policy="omit",
)
print(result)
if args.figure:
    result.plot().savefig(args.figure)
