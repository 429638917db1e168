"""A model of every scheme. `python -m tests.saved_models` stores them, to be loaded by every later release."""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import wekaclust
from tests.support import CUSTOMERS, FIXTURES, IRIS, dataset
from wekaclust.model_file.archive import VERSION

FOLDER = FIXTURES / "models"


def _filtered(*filters):
    return ["FilteredClusterer", "-F", "MultiFilter " + " ".join(f'-F "{each}"' for each in filters)]


# A name's first word says what data the scheme gets.
SCHEMES = {
    "mixed kmeans": "SimpleKMeans -N 3 -V -init 2",
    "mixed em": "EM -N 2 -K 2",
    "mixed canopy": "Canopy",
    "mixed farthest": "FarthestFirst -N 3",
    "mixed hierarchical": "HierarchicalClusterer -N 3 -L AVERAGE -P",
    "mixed cobweb": "Cobweb -save-data",
    "mixed dbscan": "DBSCAN -E 0.6 -M 3",
    "mixed optics": "OPTICS -M 3 -cut 0.6",
    "mixed clope": "CLOPE -R 1.5",
    "mixed density": "MakeDensityBasedClusterer",
    "numeric xmeans": "XMeans",
    "numeric cascade": "CascadeSimpleKMeans -max 3 -restarts 2",
    "numeric sib": "sIB -R 1",
    "mixed classic": "ClassicKMeans -N 3 -restarts 2",
    "mixed bisecting": "BisectingKMeans -N 3",
    "mixed medoids": "KMedoids -N 3",
    "mixed clarans": "CLARANS -N 3",
    "mixed agnes": "AGNES -N 3",
    "mixed diana": "DIANA -N 3",
    "numeric gaussian": "GaussianMixture -N 2",
    "numeric lda": "LDA -N 2",
    "numeric som": "SOM -N 3",
    "numeric birch": "BIRCH -N 3",
    "numeric cure": "CURE -N 3",
    "mixed chameleon": "CHAMELEON -N 3",
    "numeric denclue": "DENCLUE",
    "numeric sting": "STING",
    "numeric wave": "WaveCluster",
    "numeric clique": "CLIQUE",
    "mixed scaled": _filtered(
        "AllFilter", "ReplaceMissingValues", "NominalToBinary", "Normalize", "Center", "Standardize"
    ),
    "mixed binned": _filtered(
        "Remove -R 1", "RemoveUseless", "NumericToNominal -R 3", "Discretize", "RemoveDuplicates"
    ),
    "mixed projected": _filtered("RemoveType", "AddCluster", "PrincipalComponents", "ClusterMembership -- -N 2"),
    "text words": _filtered("StringToNominal -R 2", "StringToWordVector -I -N 1"),
}


def training_data(name):
    """Training and test rows."""
    if name.startswith("text"):
        data = dataset("'red apple',a;'green apple',a;'fast car',b;'red car',b;'car park',c", "s string", "t string")
    else:
        data = wekaclust.read(CUSTOMERS) if name.startswith("mixed") else wekaclust.read(IRIS).without([4])
    return data.take(np.arange(0, len(data), 2)), data.take(np.arange(1, len(data), 2))


def store():
    expected = {}
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(FOLDER / f"format-{VERSION}.zip", "x", 8) as archive:
        for name, scheme in SCHEMES.items():
            train, test = training_data(name)
            wekaclust.save_model(model := wekaclust.parse(scheme).fit(train), file := Path(scratch, f"{name}.model"))
            archive.write(file, file.name)
            expected[name] = model.describe(), model.assign(test).tolist()
        archive.writestr("expected.json", json.dumps(expected))


if __name__ == "__main__":
    store()
