//! `score`, against the values of `rouge_score` and `bert_score`.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, repository};

pub fn reference(name: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(repository("tests/reference").join(name)).unwrap())
        .unwrap()
}

fn assert_scores(pairs: &[Value], options: &str, keys: [&str; 3], tolerance: f64) {
    let scratch = Scratch::new().online();
    scratch.write("pairs.jsonl", pairs.iter().map(|pair| format!("{pair}\n")).collect::<String>());
    let output = scratch.ok(&format!("score pairs.jsonl {options}")).stdout;
    assert_eq!(output.lines().count(), pairs.len());
    for (line, pair) in output.lines().zip(pairs) {
        let scores: Value = serde_json::from_str(line).unwrap();
        for key in keys {
            let error = scores[key].as_f64().unwrap() - pair[key].as_f64().unwrap();
            assert!(error.abs() <= tolerance, "{options}: {line} for {pair}");
        }
    }
}

#[test]
fn rouge_equals_the_reference() {
    assert_scores(&reference("rouge.json"), "--metric rouge", ["rouge1", "rouge2", "rougeL"], 1e-6);
}

#[test]
fn bertscore_equals_the_reference() {
    let case = &reference("bertscore.json")[0];
    let options = format!("--metric bertscore --model {} --layer {}", case["model"], case["layer"]);
    assert_scores(case["pairs"].as_array().unwrap(), &options, ["precision", "recall", "f1"], 1e-4);
}

#[test]
fn a_bad_pair_is_named_and_keeps_its_line() {
    let good = "{\"candidate\": \"a b\", \"reference\": \"a b\"}\n";
    for bad in ["{\"candidate\": \n", "17\n", "{\"candidate\": \"a\"}\n"] {
        let run =
            Scratch::new().run_with_input("score - --metric rouge", &[good, bad, good].concat());
        let run = run.fails(1, &["line 2"]);
        let lines: Vec<_> = run.stdout.lines().collect();
        assert_has(lines[1], &["error"]);
        assert_has(lines[2], &["\"rouge1\":1.0"]);
    }
}

fn rouge1(output: &str) -> Vec<f64> {
    let score = |line| serde_json::from_str::<Value>(line).unwrap()["rouge1"].as_f64().unwrap();
    output.lines().map(score).collect()
}

#[test]
fn other_scripts_get_a_warning_and_an_option_that_keeps_them() {
    let same = [
        "Суд оштрафовал порт за сброс ила.",
        "法院对港口处以罚款。",
        "غرمت المحكمة الميناء اليوم.",
        "अदालत ने बंदरगाह पर जुर्माना लगाया।",
        "ศาลสั่งปรับท่าเรือ",
        "Το δικαστήριο επέβαλε πρόστιμο.",
    ];
    let rows: String = same.iter().map(|text| format!("{text},{text}\n")).collect();
    let unrelated = "Суд оштрафовал порт в 2021 году.,Погода была тёплой весь 2021 год.";
    let scratch = Scratch::new();
    scratch.write("pairs.csv", format!("candidate,reference\n{rows}{unrelated}\n"));

    let usual = scratch.ok("score pairs.csv --metric rouge");
    assert_has(&usual.stderr, &["7 of the pairs", "--any-script"]);
    let kept = scratch.ok("score pairs.csv --metric rouge --any-script");
    assert_eq!(rouge1(&kept.stdout), [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0 / 6.0]);
    assert_eq!(kept.stderr, "");

    let query = "SELECT rouge('суд', 'суд')['rouge1'], rouge_any_script('суд', 'суд')['rouge1']";
    let sql = scratch.ok(&format!("sql \"{query}\" --format csv"));
    assert_has(&sql.stdout, &["0.0,1.0"]);
    assert_has(&sql.stderr, &["rouge_any_script()"]);
}

#[test]
fn each_measure_is_its_best_over_a_list_of_references() {
    let references = ["fined was board the", "the board was not there at all today"];
    let row =
        |reference: Value| json!({ "candidate": "the board was fined", "reference": reference });
    let rows = [references[0].into(), references[1].into(), json!(references), json!([])];
    let input: String = rows.map(|reference| format!("{}\n", row(reference))).concat();
    for metric in ["rouge", "bertscore --model tiny-bert"] {
        let run = Scratch::new().run_with_input(&format!("score - --metric {metric}"), &input);
        let run = run.fails(1, &["line 4", "one or more texts"]);
        let scores: Vec<Value> = run.stdout.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(scores[2].as_object().unwrap().len(), 3);
        for (name, best) in scores[2].as_object().unwrap() {
            let [first, second] = [0, 1].map(|row| scores[row][name].as_f64().unwrap());
            assert!((best.as_f64().unwrap() - first.max(second)).abs() < 1e-6, "{metric}: {name}");
        }
    }
}

#[test]
fn a_file_with_no_pairs_is_an_error() {
    let scratch = Scratch::new();
    for (name, content) in [("a.jsonl", ""), ("a.json", "[]"), ("a.csv", "candidate,reference\n")] {
        scratch.write(name, content);
        scratch.run(&format!("score {name} --metric rouge")).fails(1, &[name]);
    }
}
