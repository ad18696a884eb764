"""Holds the Python module to the programs. $BNN_BIN is their folder."""
import ast
import importlib.util
import json
import os
import signal
import subprocess
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import bnn2cnf

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NETWORK = EXAMPLES / "fashion.onnx"
IMAGES = np.load(EXAMPLES / "images.npy")
MODEL = bnn2cnf.Model(NETWORK.read_bytes())


def program(name: str, *words: Any) -> bytes:
    command = [str(Path(os.environ["BNN_BIN"]) / name), *map(str, words)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def without(row: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in names}


class Module(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_an_answer_is_the_programs(self) -> None:
        answer = bnn2cnf.solve(MODEL, image=IMAGES[0], epsilon=np.float32(40), knife_edge="all")
        printed = program("bnnsolve", NETWORK, "--image", EXAMPLES / "images.npy", "--index=0",
                          "--epsilon=40", "--json", "-o", self.folder / "w.npy")
        self.assertEqual(answer.verdict, "sat")
        self.assertEqual(without(answer.to_dict(), "image"), without(json.loads(printed), "image"))
        self.assertTrue(np.array_equal(answer.witness, np.load(self.folder / "w.npy")))
        self.assertTrue(answer.figure().startswith(b"\x89PNG"))
        robust = bnn2cnf.solve(NETWORK, spec=EXAMPLES / "robust.toml", minimize=False)
        self.assertEqual((robust.verdict, robust.witness, robust.cost), ("unsat", None, None))

    def test_lists_and_arrays_are_options(self) -> None:
        marks = np.isin(np.arange(784), [3, 400])
        masks: list[Any] = [[3, 400], "3,400", marks, marks.reshape(28, 28), list(marks)]
        for mask in masks:
            answer = bnn2cnf.solve(MODEL, image=IMAGES[0], mask=mask, range=(0, 255), patch=(2, 3))
            self.assertIn("only the 2 inputs of the mask", answer.claim)
            self.assertIn("2x3 patch", answer.claim)
        with self.assertRaisesRegex(bnn2cnf.Error, "give booleans"):
            bnn2cnf.solve(MODEL, image=IMAGES[0], mask=marks.astype(int))

    def test_a_data_set_gives_the_programs_rows(self) -> None:
        results = bnn2cnf.solve_all(MODEL, image=IMAGES, index=range(3), epsilon=[0, 1, 60])
        printed = program("bnnsolve", NETWORK, "--image", EXAMPLES / "images.npy", "--index=0-2",
                          "--epsilon=0,1,60", "--json")
        self.assertEqual([without(row, "image", "seconds") for row in results.rows],
                         [without(json.loads(line), "image", "seconds")
                          for line in printed.splitlines()])
        self.assertEqual(list(results.epsilon), [0, 1, 60])
        self.assertEqual(list(results.certified_accuracy[::2]), [1, 0])
        self.assertEqual(results.answers[2][2].verdict, "sat")
        nearest = bnn2cnf.solve_all(MODEL, image=IMAGES[0], mask=[400], minimize=True)
        self.assertRaisesRegex(bnn2cnf.Error, "give epsilon", lambda: nearest.certified_accuracy)
        results.write_report(self.folder / "r.html")
        self.assertIn("3 of 3", (self.folder / "r.html").read_text())

    def test_it_compiles_decodes_and_checks(self) -> None:
        formula, archive = self.folder / "q.cnf", self.folder / "a.tar"
        bnn2cnf.compile(MODEL, formula, spec=EXAMPLES / "witness.toml")
        self.assertEqual(formula.read_bytes(),
                         program("bnn2cnf", NETWORK, EXAMPLES / "witness.toml"))
        output = subprocess.run(["cadical", formula], stdout=subprocess.PIPE).stdout
        answer = bnn2cnf.decode(f"{formula}.json", output, model=NETWORK.read_bytes())
        self.assertEqual((answer.verdict, answer.evidence), ("sat", "witness"))
        proved = bnn2cnf.solve(MODEL, spec=EXAMPLES / "robust.toml", archive=archive,
                               trust_compiler=np.False_)
        self.assertEqual(proved.evidence, "proof")
        checked = bnn2cnf.check(archive, threads=1)
        self.assertEqual((checked["established"], checked["trusts_compiler"]), (True, False))
        archive.write_bytes(archive.read_bytes().replace(b"epsilon = 1", b"epsilon = 9"))
        self.assertRaises(bnn2cnf.Error, bnn2cnf.check, archive)

    def test_faults_are_exceptions(self) -> None:
        with self.assertRaisesRegex(bnn2cnf.Error, "but the model takes 28x28"):
            bnn2cnf.solve(MODEL, image=np.zeros(5), epsilon=1)
        with self.assertRaisesRegex(bnn2cnf.Error, "call solve_all"):
            bnn2cnf.solve(MODEL, image=IMAGES, epsilon=1)
        with self.assertRaisesRegex(TypeError, "did you mean 'time_limit'"):
            bnn2cnf.solve(MODEL, time_limt=1)
        self.assertRaises(bnn2cnf.Error, bnn2cnf.Model, b"no network")
        query = {"spec": EXAMPLES / "robust.toml", "archive": self.folder / "a.tar"}
        with self.assertRaisesRegex(bnn2cnf.Error, "not a count"):
            bnn2cnf.solve(MODEL, count=True, **query)
        with self.assertRaisesRegex(bnn2cnf.Error, "give true or false"):
            bnn2cnf.solve(MODEL, trust_compiler=0, **query)

    def test_threads_share_a_model(self) -> None:
        def verdict(epsilon: int) -> str:
            return bnn2cnf.solve(MODEL, image=IMAGES[0], epsilon=epsilon, threads=1).verdict

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(verdict, [0, 60] * 4)), ["unsat", "sat"] * 4)

    def test_ctrl_c_ends_the_work_and_nothing_else(self) -> None:
        # The timer can only fire if the lock is released.
        endless = {"image": IMAGES[0], "epsilon": 1, "solver": "sleep 600 #"}
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            bnn2cnf.solve(MODEL, **endless)
        self.assertIn("time limit", bnn2cnf.solve(MODEL, time_limit=0.1, **endless).note)

    def test_the_stubs_name_everything(self) -> None:
        def public(thing: Any) -> set[str]:
            return {name for name in vars(thing) if not name.startswith("_")}

        def declared(tree: Any) -> dict[str, Any]:
            return {node.name: node for node in tree.body if getattr(node, "name", "_")[0] != "_"}

        stubs = declared(ast.parse(Path(bnn2cnf.__file__).with_name("__init__.pyi").read_text()))
        self.assertEqual(set(stubs), public(bnn2cnf))
        for name in ("Model", "Answer", "Results"):
            self.assertEqual(set(declared(stubs[name])), public(getattr(bnn2cnf, name)))


@unittest.skipUnless(importlib.util.find_spec("pandas") or os.environ.get("CI"), "needs pandas")
class Pandas(unittest.TestCase):
    def test_tables_and_rows_go_by_their_names(self) -> None:
        import pandas

        with tempfile.TemporaryDirectory() as folder:
            formula, network = Path(folder) / "f.cnf", Path(folder) / "f.onnx"
            formula.write_text("p cnf 3 2\n1 0\n3 0\n")  # class 1 where age >= 0.5 and rent
            program("cnf2bnn", formula, "-o", network)
            model = bnn2cnf.Model(network)
        features = pandas.DataFrame({"name": ["age", "own", "rent"], "low": 0, "high": 1,
                                     "step": [0.1, 1, 1], "epsilon": [0.2, None, None],
                                     "group": [None, "home", "home"]})
        people = pandas.DataFrame({"rent": [True, False], "own": [False, True], "age": [0.3, 0.1]})
        unnamed = pandas.DataFrame([[0.3, 0, 1], [0.1, 1, 0]])
        for table in (people, unnamed):
            results = bnn2cnf.solve_all(model, features=features, image=table,
                                        labels=pandas.Series([0, 0]))
            self.assertEqual([row["verdict"] for row in results.rows], ["sat", "unsat"])
            witness = bnn2cnf.solve(model, features=features, image=table.iloc[0]).witness
            self.assertTrue(np.array_equal(np.ravel(witness), [0.5, 0, 1]))


if __name__ == "__main__":
    unittest.main()
