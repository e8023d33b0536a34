//! Files as people save them.

use crate::support::*;
use probity_runtime::{Factor, Table};

const CLEAN: &str = "county,log_radon,ok\nRamséy,1.25,true\nAitkin,-0.5,false\nRamséy,2.125,true\n";

#[test]
fn every_spelling_of_a_table_reads_as_the_clean_one() {
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let spellings = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Radon survey, Minnesota\n\n{CLEAN}"),
        format!("Radon,,\nRows:,3,\n,,\n{CLEAN},,\n,,\n"),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', ", ").replace("Aitkin", " \"Aitkin\""),
        CLEAN.replace("county,log_radon", "COUNTY ,Log Radon"),
        CLEAN.replace("true", "Yes").replace("false", "NO"),
        CLEAN.replace("-0.5", "\u{2212}5e-1").replacen('é', "e\u{301}", 1),
        CLEAN
            .lines()
            .zip(["", "0", "1", "2"])
            .map(|(line, name)| format!("{name},{line}\n"))
            .collect(),
        r#"{"county": ["Ramséy", "Aitkin", "Ramséy"], "log_radon": [1.25, -0.5, "2.125"],
            "ok": [true, 0, 1], "unused": [[1], {}]}"#
            .to_owned(),
    ];
    for bytes in
        spellings.into_iter().map(String::into_bytes).chain([utf16(CLEAN.replace(',', "\t"))])
    {
        let (table, text) = (read("data.csv", &bytes).unwrap(), String::from_utf8_lossy(&bytes));
        assert_eq!(table.numbers("log_radon"), Ok(vec![1.25, -0.5, 2.125]), "{text}");
        assert_eq!(table.numbers("ok"), Ok(vec![1.0, 0.0, 1.0]), "{text}");
        assert_eq!(
            table.factor("county"),
            Ok(Factor::from_labels(&["Ramséy", "Aitkin", "Ramséy"])),
            "{text}"
        );
    }
}

#[test]
fn narrow_and_unusual_tables_find_their_header() {
    for text in [
        "y\n1\n2\n",
        "Title\n\ny\n1\n2\n",
        "y,2020\n1,5\n2,6\n",
        "# x,y\n0,1\n0,2\n",
        "x|y\n0|1\n0|2\n",
    ] {
        assert_eq!(read("data.csv", text).unwrap().numbers("y"), Ok(vec![1.0, 2.0]), "{text}");
    }
    assert_eq!(read("data.csv", "x,y\n").unwrap().numbers("y"), Ok(vec![]));
    assert_eq!(read("data.csv", "a,b\nu,v\n\nw,x\n").unwrap().text("b").unwrap(), ["v", "x"]);
}

#[test]
fn missing_values_are_none_only_when_asked_for() {
    let table = read("data.csv", "x,y\n1,0\n2,NA\n3,\n4,n/a\n").unwrap();
    assert_eq!(table.optional_numbers("y"), Ok(vec![Some(0.0), None, None, None]));
    assert_fails(
        table.numbers("y"),
        &["`y` in row 3 of", "data.csv is missing (`NA`)", "`Option`"],
    );
    let quoted = read("data.csv", "y\n1\n\"\"\n3\n").unwrap();
    assert_eq!(quoted.optional_numbers("y"), Ok(vec![Some(1.0), None, Some(3.0)]));
    assert_fails(
        read("data.csv", "y\n1\n\n3\n").unwrap().optional_numbers("y"),
        &["row 3", "`NA`"],
    );
}

#[test]
fn a_faulty_file_is_refused_with_its_row_and_cause() {
    let cases: [(&str, &[&str]); 16] = [
        ("", &["is empty"]),
        ("PK\u{3}\u{4}\0\0", &["not a text file"]),
        (
            "Title\r\n\r\nx,y\r\n\"a\r\nb\",1\r\n\r\nc,oops\r\n",
            &["row 7", "`oops`", "not a number"],
        ),
        ("x,y\n1,2\n3\n", &["row 3", "1 field"]),
        ("x,y\n1,2\n3,4,5\n", &["row 3", "3 fields"]),
        ("y\n1,5\n2,5\n", &["row 2", "2 fields"]),
        ("y,note\n1,\"open\n2,b\n", &["row 2", "quote"]),
        ("x,y\n1,inf\n", &["row 2", "finite"]),
        ("x,y\n1.5,\"1,200\"\n", &["row 2", "1,200", "thousands"]),
        ("x;y\n1,5;1.200\n", &["row 2", "1.200", "thousands"]),
        ("x;y\n1;1.234,5\n", &["row 2", "thousands"]),
        ("x,y\na,1\nb,2\nTotal,3\n", &["row 4", "totals"]),
        ("y,y\n1,2\n", &["more than one column"]),
        ("{\"y\": [1], \"y\": [2]}", &["more than one column"]),
        ("{\"y\": [1,\n NaN]}", &["line 2", "NaN", "`null`"]),
        ("{\"y\": [[1, 2], [3]]}", &["`y[1]`", "length 1", "have 2"]),
    ];
    for (text, parts) in cases {
        let result = read("data.csv", text).and_then(|table| table.numbers("y"));
        assert_fails(result.clone(), &["data.csv"]);
        assert_fails(result, parts);
    }
    assert_fails(Table::read("no/such.csv"), &["cannot read no/such.csv"]);
    assert_fails(
        read("data.csv", CLEAN).unwrap().numbers("lograd"),
        &["did you mean `log_radon`?"],
    );
}

#[test]
fn bytes_that_are_not_text_matter_only_where_they_are_read() {
    let table = read("data.csv", b"town,y\nK\xf6ln,1\n").unwrap();
    assert_eq!(table.numbers("y"), Ok(vec![1.0]));
    assert_fails(table.factor("town"), &["row 2", "UTF-8"]);
}

#[test]
fn a_table_takes_new_columns() {
    let mut table = read("data.csv", "Age (years),dose\n30,1\n40,NA\n").unwrap();
    table.rename("Age (years)", "age").unwrap().matrix("x", &["age", "dose"]).unwrap();
    assert_fails(table.numbers("x"), &["`dose` in row 3"]);
    table.insert("dose", [0.5, 1.5]).unwrap().matrix("x", &["dose", "age"]).unwrap();
    assert_eq!(table.numbers("x"), Ok(vec![0.5, 30.0, 1.5, 40.0]));
    table.insert("short", vec![1]).unwrap().insert("arm", ["b", "a"]).unwrap();
    assert_eq!(table.factor("arm").unwrap().indices(), [1, 0]);
    assert_fails(table.matrix("x", &["age", "short"]), &["length 2", "`short`"]);
}
