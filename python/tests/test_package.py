"""The installed package, beside the binary that ASPECTNEWS_BINARY names."""

import _thread
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pandas
import polars
import pyarrow

import aspectnews

REPOSITORY = Path(__file__).resolve().parents[2]
ARTICLES = REPOSITORY / "stages/demo/articles.jsonl"
ROWS = [json.loads(line) for line in ARTICLES.read_text(encoding="utf-8").splitlines()]
TINY = REPOSITORY / "tests/fixtures/tiny-bert"
LEASE = "The rent is due in May. The tenant pays for all repairs. Keys go back to the agent."
REPAIRS = "The tenant pays for all repairs."
QUESTION = "Who pays for repairs?"
RECIPE = "Melt the butter in a pan. Stir in the flour. Season it well."


def command(*arguments):
    line = [os.environ["ASPECTNEWS_BINARY"], *map(str, arguments), "--format", "jsonl"]
    environment = {name: it for name, it in os.environ.items() if name != "ASPECTNEWS_STORE"}
    output = subprocess.run(line, capture_output=True, check=True, env=environment).stdout
    return [json.loads(line) for line in output.splitlines()]


class Package(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_equal_to(self, results, lines):
        ours = [(it.id, it, it.confidence, [s.score for s in it.sentences]) for it in results]
        scores = [[sentence["score"] for sentence in it["sentences"]] for it in lines]
        theirs = [(it["id"], it["summary"], it.get("confidence")) for it in lines]
        self.assertEqual(ours, [(*it, own) for it, own in zip(theirs, scores, strict=True)])

    def test_results_equal_the_command_lines(self):
        ours = aspectnews.summarize(ARTICLES, keywords="fined, jailed", sentences=2)
        self.assert_equal_to(ours, command("summarize", ARTICLES, "-k", "fined,jailed", "-n", 2))
        texts = aspectnews.summarize([row["article"] for row in ROWS], ["fined", "jailed"], 2)
        self.assertEqual(texts, ours)
        asked = aspectnews.ask(ARTICLES, "Who was hurt?")
        self.assert_equal_to(asked, command("ask", ARTICLES, "-q", "Who was hurt?"))

    def test_a_string_gives_a_string_and_a_list_a_list(self):
        answer = aspectnews.ask(LEASE, QUESTION)
        sentence = answer.sentences[answer.selected[0]]
        self.assertEqual((answer, LEASE[sentence.start : sentence.end]), (REPAIRS, REPAIRS))
        self.assertEqual(pickle.loads(pickle.dumps(answer)).confidence, answer.confidence)
        answers = aspectnews.ask([LEASE, None, RECIPE, ""], questions=[QUESTION])
        self.assertEqual(answers, [{QUESTION: REPAIRS}, None, {QUESTION: ""}, {QUESTION: ""}])
        self.assertEqual(aspectnews.summarize([]), [])

    def test_a_frame_gives_its_kind_row_for_row_with_its_ids(self):
        columns = {"ID": [7, 8, 9], "Text": [LEASE, None, RECIPE]}
        for make, listed in [
            (pandas.DataFrame, lambda it: [None if pandas.isna(x) else x for x in it]),
            (polars.DataFrame, list),
            (pyarrow.table, lambda it: it.to_pylist()),
        ]:
            frame = make(columns)
            grid = aspectnews.ask(frame, questions=[QUESTION, "When is the rent due?"])
            self.assertIs(type(grid), type(frame))
            self.assertEqual(listed(grid["ID"]), [7, 8, 9])
            self.assertEqual(listed(grid[QUESTION]), [REPAIRS, None, ""])
            self.assertIsNone(listed(grid[QUESTION + " (confidence)"])[1])
            summaries = aspectnews.summarize(frame, keywords=["repairs"], sentences=1)
            self.assertEqual(listed(summaries["summary"])[:2], [REPAIRS, None])

    def test_questions_may_differ_by_row_and_an_index_is_kept(self):
        queries = [QUESTION, "When is the rent due?", None]
        frame = pandas.DataFrame({"text": [LEASE] * 3, "query": queries}, index=["b", "a", "a"])
        grid = aspectnews.ask(frame)
        self.assertEqual(list(grid.index), ["b", "a", "a"])
        self.assertEqual(
            list(grid["answer"].fillna("-")), [REPAIRS, "The rent is due in May.", "-"]
        )

    def test_a_bad_file_among_others_is_a_warning(self):
        (self.folder / "a.txt").write_text(LEASE)
        (self.folder / "b.pdf").write_text("%PDF-1.4")
        with self.assertWarnsRegex(UserWarning, "b.pdf: it is damaged"):
            self.assertEqual(aspectnews.ask(self.folder, QUESTION), [REPAIRS])
        with self.assertRaisesRegex(aspectnews.Error, "b.pdf: it is damaged"):
            aspectnews.ask(self.folder / "b.pdf", QUESTION)

    def test_paths_keep_their_rows_columns_and_questions(self):
        good, empty, table = (self.folder / name for name in ("a.txt", "b.txt", "c.csv"))
        good.write_text(LEASE)
        empty.write_text("")
        table.write_text(f"k,text,story,query\nx,No.,{LEASE},{QUESTION}\ny,No.,{LEASE},\n")
        with self.assertWarnsRegex(UserWarning, "b.txt"):
            self.assertEqual(aspectnews.ask([good, empty], QUESTION), [REPAIRS, None])
        with self.assertWarnsRegex(UserWarning, "y: it has no query"):
            self.assertEqual(aspectnews.ask(table, text_column="story", id_column="k"), REPAIRS)
        grid = aspectnews.ask(pandas.DataFrame({"text": [good], "query": [QUESTION]}))
        self.assertEqual(list(grid["answer"]), [REPAIRS])

    def test_a_forked_process_can_use_a_model(self):
        model = aspectnews.Model(encoder=TINY, reranker="none")
        expected = model.ask(LEASE, "Who?").confidence
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(
                pool.apply_async(model.ask, (LEASE, "Who?")).get(60).confidence, expected
            )

    def test_errors_are_exceptions_that_name_the_cause(self):
        for kind, words, call in [
            (ValueError, "no question", lambda: aspectnews.ask(LEASE)),
            (ValueError, "are empty", lambda: aspectnews.ask(LEASE, " ")),
            (ValueError, "from 0 to 1", lambda: aspectnews.ask(LEASE, "Who?", min_confidence=35)),
            (ValueError, "no confidence", lambda: aspectnews.ask(LEASE, "Who?", model="lead")),
            (ValueError, "1 or more", lambda: aspectnews.summarize(LEASE, sentences=-1)),
            (
                ValueError,
                "columns are: a",
                lambda: aspectnews.summarize(polars.DataFrame({"a": [1]})),
            ),
            (TypeError, "row 1 is of type int", lambda: aspectnews.summarize([LEASE, 5])),
            (aspectnews.Error, "config.json", lambda: aspectnews.Model(self.folder)),
        ]:
            self.assertRaisesRegex(kind, words, call)

    def test_a_notebook_shows_text_as_text(self):
        page = aspectnews.summarize(["<b>Fined</b> <x. It rained."], "fined", 1, model="keyword")
        self.assertIn("<mark>&lt;b&gt;Fined&lt;/b&gt; &lt;x.", page._repr_html_())

    def test_two_threads_share_a_model_and_ctrl_c_stops_one(self):
        model = aspectnews.Model(encoder=TINY, reranker="none")
        texts = [row["article"] for row in ROWS]
        with ThreadPoolExecutor(2) as pool:
            together = list(pool.map(lambda text: model.ask(text, "Who?").confidence, texts))
        self.assertEqual(together, [it.confidence for it in model.ask(texts, "Who?")])
        # A shell's background job starts with Ctrl-C ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # The timer's thread can only run if the call has released the GIL.
        threading.Timer(0.5, _thread.interrupt_main).start()
        with self.assertRaises(KeyboardInterrupt):
            aspectnews.ask([f"Item {n}. {texts[n % 50]}" for n in range(20_000)], "Who?")

    def test_teaching_gives_a_model_that_the_command_line_takes(self):
        frame, question = polars.DataFrame(ROWS), "Who was punished?"
        teacher = aspectnews.Teacher(frame, question)
        for _ in range(20):
            asked = teacher.next()
            teacher.answer(asked, any(it in asked.text for it in ("fined", "sentenced")))
        with (
            mock.patch("builtins.input", side_effect=["s", "?", "No", "q"]),
            mock.patch("builtins.print"),
        ):
            teacher.interact()
        self.assertEqual(len(teacher.answers), 21)
        teacher.save(self.folder / "model")
        taught = teacher.model().ask(ARTICLES, question)
        self.assert_equal_to(taught, command("ask", ARTICLES, "--model", self.folder / "model"))
        self.assertGreater(
            sum(map(bool, taught)), sum(map(bool, aspectnews.ask(ARTICLES, question)))
        )

        again = aspectnews.Teacher(frame, question)
        self.assertRaisesRegex(ValueError, "True or False", again.learn, [("demo-001", 0, "no")])
        again.learn(teacher.answers)
        self.assertTrue(again.model().ask(frame).equals(teacher.model().ask(frame)))

    def test_trimming_keeps_to_its_budget_and_says_where_each_sentence_was(self):
        passages = {"recipe": RECIPE, "lease": "Café notes. " + LEASE, "copy": LEASE}
        [kept] = aspectnews.trim(QUESTION, passages, words=6)
        self.assertEqual(passages[kept.source][kept.start : kept.end], REPAIRS)
        series = pandas.Series([LEASE, RECIPE], index=[1, 0])
        self.assertEqual(aspectnews.trim(QUESTION, series, words=6)[0].source, 1)
        self.assertRaises(TypeError, aspectnews.trim, QUESTION, series.to_frame(), 6)
        for words in range(1, 40):
            texts = [it.text for it in aspectnews.trim(QUESTION, passages, words, model="bm25")]
            self.assertLessEqual(len(" ".join(texts).split()), words)
            self.assertEqual(len(texts), len(set(texts)))

    def test_the_metrics_equal_the_usual_packages(self):
        scores = aspectnews.rouge(["the cats sat", None], ["the cat stood", "any"])
        self.assertEqual(scores, [{"rouge1": 2 / 3, "rouge2": 0.5, "rougeL": 2 / 3}, None])
        cases = json.loads((REPOSITORY / "tests/reference/bertscore.json").read_text("utf-8"))
        case = next(it for it in cases if "MiniLM" in it["model"])
        for pair in case["pairs"]:
            texts = pair["candidate"], pair["reference"]
            score = aspectnews.bertscore(*texts, model=case["model"], layer=case["layer"])
            self.assertAlmostEqual(score["f1"], pair["f1"], places=4)
