"""Models of every scheme, distance and filter. `python -m tests.saved_models NAME` stores them as a collection.

Every later release must load a released collection, and assign as it says.
"""

import json
import os
import sys
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path
from unittest import mock

import numpy as np

import wekaclust
from tests.support import CUSTOMERS, FIXTURES, IRIS, dataset

FOLDER = FIXTURES / "models"
DISTANCES = {
    "manhattan": "ManhattanDistance",
    "chebyshev": "ChebyshevDistance -R 1-2",
    "minkowski": "MinkowskiDistance -P 3",
    "squared": "SquaredEuclideanDistance",
    "raw": "EuclideanDistance -D -V -R 2",
}
WITH_ANY_DISTANCE = {
    "hierarchical": "HierarchicalClusterer -N 3 -L COMPLETE -A",
    "dbscan": "DBSCAN -E 0.25 -M 3 -A",
    "optics": "OPTICS -M 3 -cut 0.25 -A",
    "medoids": "KMedoids -N 3 -A",
    "clarans": "CLARANS -N 3 -A",
    "agnes": "AGNES -N 3 -A",
    "diana": "DIANA -N 3 -A",
    "chameleon": "CHAMELEON -N 3 -A",
}
# The files that some schemes name. They are gone when the models are loaded.
FILES = {"stop.txt": "red\n", "centres.csv": "sepallength,sepalwidth,petallength,petalwidth\n5,3,1,0\n6,3,5,2\n"}


def _filtered(*filters):
    return ["FilteredClusterer", "-F", "MultiFilter " + " ".join(f'-F "{each}"' for each in filters)]


def _words(options):
    return ["FilteredClusterer", "-F", f"StringToWordVector {options}"]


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
    **{
        f"numeric {name} {kind}": [*scheme.split(), distance]
        for name, scheme in WITH_ANY_DISTANCE.items()
        for kind, distance in DISTANCES.items()
    },
    **{
        f"mixed hierarchical {link}": f"HierarchicalClusterer -N 2 -P -L {link}"
        for link in ("SINGLE", "MEAN", "CENTROID", "WARD", "ADJCOMPLETE", "NEIGHBOR_JOINING")
    },
    **{f"numeric agnes {link}": f"AGNES -height 0.4 -L {link}" for link in ("SINGLE", "WARD", "CENTROID", "MEDIAN")},
    **{f"numeric gaussian {form}": f"GaussianMixture -max 3 -C {form}" for form in ("tied", "diagonal", "spherical")},
    **{
        f"{kind} {scheme.split()[0]}": scheme
        for kind in ("sparse", "one", "numeric")
        for scheme in ("SimpleKMeans -V", "HierarchicalClusterer", "DBSCAN", "Canopy", "CLOPE", "Cobweb -save-data")
    },
    **{f"dated {scheme.split()[0]}": scheme for scheme in ("HierarchicalClusterer -P", "Canopy", "CLOPE")},
    **{f"weighted {scheme.split()[0]}": scheme for scheme in ("SimpleKMeans -V", "EM -N 2", "ClassicKMeans -N 2")},
    **{f"numeric classic {start}": f"ClassicKMeans -N 3 -init {start}" for start in ("density", "hierarchical")},
    "csv kmeans": "SimpleKMeans -N 3",
    "mixed medians": "SimpleKMeans -N 3 -M -V -A ManhattanDistance",
    "mixed restricted": "SimpleKMeans -N 3 -C -init 3",
    "mixed em chosen": "EM -max 3 -X 2 -K 1 -O",
    "mixed optics uncut": "OPTICS",
    "mixed old dbscan": "DBSCAN -E 1.5 -M 3 -D weka.clusterers.forOPTICSAndDBScan.DataObjects.ManhattanDataObject",
    "mixed density of tree": "MakeDensityBasedClusterer -W HierarchicalClusterer -- -A ManhattanDistance -L AVERAGE",
    "numeric xmeans manhattan": "XMeans -D ManhattanDistance -use-kdtree",
    "numeric xmeans from file": "XMeans -N centres.csv",
    "numeric cascade manhattan": "CascadeSimpleKMeans -max 3 -restarts 2 -S 5 -A ManhattanDistance",
    "numeric classic from file": "ClassicKMeans -centres-file centres.csv",
    "numeric classic leader": "ClassicKMeans -assign leader -D 0.6",
    "numeric birch raw": ["BIRCH", "-N", "2", "-A", "EuclideanDistance -D -R 3-4"],
    "numeric som map": "SOM -W 3 -H 2",
    "sparse sib": "sIB -R 1 -U",
    "sparse lda": "LDA -N 2",
    "mixed indicators": _filtered("Discretize -D -B 3", "NominalToBinary -N -A", "RemoveType -V -T nominal"),
    "mixed frequencies": _filtered("Discretize -F -Y", "Remove -V -R 3,1"),
    "mixed centred": _filtered("Normalize -S 2 -T -1", "PrincipalComponents -C -M 2"),
    "mixed nested": "FilteredClusterer -F Center -W FilteredClusterer -- -W KMedoids -- -A ManhattanDistance",
    "numeric serialized": _filtered("AddCluster -serialized inner.model"),
    "dated filtered": _filtered("NumericToNominal -R 2", "RemoveType"),
    "text letters": _words("-C -T -L -P w_ -tokenizer AlphabeticTokenizer"),
    "text ngrams": _words('-tokenizer "NGramTokenizer -max 2"'),
    "text characters": _words('-tokenizer "CharacterNGramTokenizer -min 2"'),
    "text stopped": _words('-stopwords-handler "WordsFromFile -stopwords stop.txt"'),
}


def training_data(name):
    """Training and test rows."""
    kind = name.split()[0]
    if kind == "text":
        data = dataset("'red apple',a;'green apple',a;'fast car',b;'red car',b;'car park',c", "s string", "t string")
    elif kind == "sparse":
        rows = ";".join(f"{{{row % 2} {1 + row % 5},{2 + row % 3} {1 + row % 4}}}" for row in range(30))
        data = dataset(rows, *(f"w{word} numeric" for word in range(5)))
    elif kind == "dated":
        rows = ";".join(f"r{row},2020-01-{1 + row % 4:02},{row * row % 17}" for row in range(20))
        data = dataset(rows, "name string", "day date yyyy-MM-dd", "x numeric")
    elif kind == "weighted":
        data = dataset(";".join(f"{row * row % 23},{{{row % 3 / 2}}}" for row in range(30)))
    elif kind == "csv":
        data = wekaclust.read(FIXTURES / "customers.csv", nominal="children").without([0])
    elif kind == "one":
        data = dataset("1;2")
    else:
        data = wekaclust.read(CUSTOMERS) if kind == "mixed" else wekaclust.read(IRIS).without([4])
    return data.take(np.arange(0, len(data), 2)), data.take(np.arange(1, len(data), 2))


def fitted(name):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for file, text in FILES.items():
            Path(file).write_text(text)
        train = training_data(name)[0]
        if "serialized" in name:
            wekaclust.save_model(wekaclust.parse("EM -N 2 -K 1").fit(train), "inner.model")
        with _relative_paths():
            return wekaclust.parse(SCHEMES[name]).fit(train)


def described(model):
    with _relative_paths():
        return model.describe()


def _relative_paths():
    """As in Weka, AddCluster prints its model's whole path, which differs from one machine to the next."""
    return mock.patch("os.path.abspath", os.fspath)


def store(collection):
    expected = {}
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(FOLDER / f"{collection}.zip", "x", 8) as archive:
        for name in SCHEMES:
            file = Path(scratch, f"{name}.model")
            model = fitted(name)
            wekaclust.save_model(model, file)
            archive.write(file, file.name)
            labels = model.assign(training_data(name)[1]).tolist()
            expected[name] = described(wekaclust.load_model(file)), labels
        archive.writestr("expected.json", json.dumps(expected))


if __name__ == "__main__":
    store(sys.argv[1])
