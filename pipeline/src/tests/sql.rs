//! SQL over a store, and how its results are printed.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::place::Place;
use super::toy::*;
use super::{assert_has, message};
use crate::*;

fn session() -> (Place, Sql) {
    let place = Place::folder();
    Toy::default().run(&place.store());
    let other = Toy { offset: 2, ..Toy::default() };
    other.request(&place.store(), "r2", &request(&["squares"])).unwrap();
    let sql = Sql::open(&place.store(), "r", &known()).unwrap();
    (place, sql)
}

fn print(sql: &Sql, query: &str, format: Format) -> String {
    let mut out = Vec::new();
    sql.write(query, format, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn json(sql: &Sql, query: &str) -> Value {
    serde_json::from_str(&print(sql, query, Format::Json)).unwrap()
}

#[test]
fn every_table_ends_with_its_step_and_every_run_is_a_schema() {
    let (_place, sql) = session();
    assert_eq!(
        print(&sql, "SELECT * FROM squares LIMIT 1", Format::Csv),
        "value,square,step\n0,1,squares/main\n"
    );
    assert_eq!(json(&sql, "SELECT DISTINCT step FROM squares"), json!([{"step": "squares/main"}]));
    let query =
        "SELECT sum(b.square - a.square) AS gain FROM squares a JOIN r2.squares b USING (value)";
    assert_eq!(json(&sql, query), json!([{"gain": 9}]));
}

#[test]
fn a_table_that_no_step_has_finished_is_empty() {
    let (_place, sql) = session();
    let query = "SELECT * FROM r2.notes";
    assert_eq!(print(&sql, query, Format::Json), "[]\n");
    assert_eq!(print(&sql, query, Format::Csv), "text,step\n");
    assert_has(&print(&sql, query, Format::Table), &["| text | step |"]);
}

#[test]
fn tables_can_be_listed_and_described() {
    let (_place, sql) = session();
    assert_has(&print(&sql, "SHOW TABLES", Format::Csv), &["store,r,squares", "store,r2,steps"]);
    assert_has(&print(&sql, "DESCRIBE numbers", Format::Csv), &["value,UInt64", "step,Utf8"]);
    let query = "SELECT count(*) FROM information_schema.columns WHERE table_name = 'squares'";
    assert_eq!(sql.rows::<(u64,)>(query).unwrap(), [(6,)]);
}

#[test]
fn the_steps_table_links_each_input_to_the_output_that_it_was() {
    let (_place, sql) = session();
    let steps = json(&sql, "SELECT * FROM steps");
    let parse = |step: usize, column: &str| {
        serde_json::from_str::<Value>(steps[step][column].as_str().unwrap()).unwrap()
    };
    assert_eq!(
        steps.as_array().unwrap().iter().map(|step| &step["step"]).collect::<Vec<_>>(),
        ALL_STEPS
    );
    assert_eq!(parse(1, "parameters"), json!({"offset": 1}));
    assert_eq!(
        (&steps[1]["rows"], &parse(1, "tables")["squares"]["rows"]),
        (&json!(10), &json!(9))
    );
    let digest = &parse(1, "tables")["squares"]["digest"];
    assert_eq!(
        parse(2, "inputs"),
        json!([{"step": "squares/main", "table": "squares", "digest": digest}])
    );
    assert_eq!(parse(2, "sources"), json!({"model": "m1"}));
    assert_eq!(parse(2, "files")["config.json"]["digest"], blake3::hash(b"{}").to_hex().as_str());
    assert_eq!(steps[2]["product_version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn lists_nulls_and_formulas_print_safely() {
    let (_place, sql) = session();
    let query = r#"SELECT ['a,b', 'c"'] AS list, NULL AS nothing, '=1+1' AS "@text", -1 AS number"#;
    assert_eq!(
        json(&sql, query),
        json!([{"list": ["a,b", "c\""], "nothing": null, "@text": "=1+1", "number": -1}])
    );
    let csv = print(&sql, query, Format::Csv);
    let rows: Vec<Vec<String>> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv.as_bytes())
        .deserialize()
        .flatten()
        .collect();
    assert_eq!(
        rows,
        [["list", "nothing", "'@text", "number"], [r#"["a,b","c\""]"#, "", "'=1+1", "-1"]]
    );
    assert!(!print(&sql, "SELECT chr(27) AS escape", Format::Table).contains('\x1b'));
}

#[test]
fn a_result_of_many_batches_is_one_document() {
    let (_place, sql) = session();
    assert_eq!(json(&sql, "SELECT value FROM numbers").as_array().unwrap().len(), 10);
    assert_eq!(
        print(&sql, "SELECT value FROM numbers", Format::Csv),
        "value\n0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n"
    );
}

#[test]
fn a_closed_pipe_can_be_recognised() {
    struct Closed;
    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (_place, sql) = session();
    for format in [Format::Table, Format::Csv, Format::Json] {
        let error = anyhow::Error::from(
            sql.write("SELECT * FROM numbers", format, &mut Closed).unwrap_err(),
        );
        let kind = error.chain().find_map(|cause| cause.downcast_ref().map(io::Error::kind));
        assert_eq!(kind, Some(io::ErrorKind::BrokenPipe));
    }
}

#[test]
fn sql_can_make_views_but_cannot_write() {
    let (place, sql) = session();
    let shard = place.root().join(&place.files(&["/numbers/", ".parquet"])[0]);
    let copy = format!("COPY (SELECT 1) TO '{}'", shard.display());
    for statement in [
        &copy,
        &format!("EXPLAIN ANALYZE {copy}"),
        "INSERT INTO numbers VALUES (1, 'x')",
        "DELETE FROM numbers",
        "DROP TABLE r2.numbers",
        "DROP SCHEMA r2 CASCADE",
        "CREATE OR REPLACE TABLE numbers AS SELECT 1",
    ] {
        assert_has(
            &message(sql.write(statement, Format::Table, &mut io::sink())),
            &["cannot change"],
        );
    }
    assert_eq!(
        print(&sql, "CREATE VIEW big AS SELECT * FROM numbers WHERE value > 8", Format::Table),
        ""
    );
    assert_eq!(sql.rows::<Number>("SELECT * FROM big").unwrap(), [Number { value: 9 }]);
}

#[test]
fn mistakes_are_named() {
    let (place, sql) = session();
    assert_has(
        &message(Sql::open(&place.store(), "r3", &known()).map(drop)),
        &["no run named r3", "r, r2"],
    );
    assert_has(&message(sql.rows::<Number>("SELECT valeu FROM numbers")), &["valeu", "value"]);
    assert_has(&message(sql.rows::<Number>("SELECT * FROM absent")), &["absent", "not found"]);
}

#[test]
fn another_runs_damaged_record_is_in_nobodys_way() {
    let (place, _) = session();
    place.truncate(&place.files(&["r2/record"])[0]);
    let sql = Sql::open(&place.store(), "r", &known()).unwrap();
    assert_eq!(sql.rows::<Number>("SELECT * FROM numbers").unwrap().len(), 10);
    assert_has(&message(sql.rows::<Number>("SELECT * FROM r2.numbers")), &["record", "damaged"]);
}

#[test]
fn a_column_that_an_older_run_lacks_is_null() {
    table! {
        struct Wider in "numbers" { extra: String, value: i64 }
    }
    let (place, _) = session();
    let sql = Sql::open(&place.store(), "r", &[Wider::info()]).unwrap();
    assert_eq!(
        json(&sql, "SELECT * FROM numbers LIMIT 1"),
        json!([{"extra": null, "value": 0, "step": "numbers"}])
    );
}

#[test]
fn a_condition_that_the_scan_tries_gives_the_rows_that_it_would_give_afterwards() {
    table! {
        struct Wider in "squares" { extra: String, value: u64, square: i64 }
    }
    let (place, _) = session();
    let sql = Sql::open(&place.store(), "r", &[Wider::info()]).unwrap();
    sql.write("CREATE TABLE copy AS SELECT * FROM squares", Format::Csv, &mut io::sink()).unwrap();
    let conditions = [
        "value = 3",
        "square > 20 AND value <> 7",
        "value IN (1, 2, 5, 8, 99)",
        "value NOT IN (1, 2, 3, 4, NULL)",
        "extra IS NULL",
        "extra = 'x'",
        "extra = 'x' OR value < 2",
        "step = 'squares/main'",
        "step < 'a' OR value = 4",
    ];
    for condition in conditions {
        for columns in ["*", "square", "count(*)"] {
            let rows =
                |table| json(&sql, &format!("SELECT {columns} FROM {table} WHERE {condition}"));
            assert_eq!(rows("squares"), rows("copy"), "{columns} where {condition}");
        }
    }
    let plan = print(&sql, "EXPLAIN ANALYZE SELECT * FROM squares WHERE value = 3", Format::Csv);
    assert_has(&plan, &["selectivity=100% (1/1)"]);
}

#[test]
fn a_damaged_shard_fails_a_filtered_query_unless_its_step_is_ruled_out() {
    let (place, sql) = session();
    place.files(&["numbers", ".parquet"]).iter().for_each(|shard| place.flip_a_bit(shard));
    assert_has(
        &message(sql.rows::<Number>("SELECT * FROM numbers WHERE value = 99")),
        &["damaged"],
    );
    assert_eq!(json(&sql, "SELECT * FROM numbers WHERE step = 'other'"), json!([]));
}
