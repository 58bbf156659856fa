use eolib::data::{EoReader, EoSerialize};
use eolib::protocol::r#pub::*;

use super::schema::{CLASSES, ITEMS, NPCS, SCHEMAS, SPELLS};
use super::*;
use crate::World;

pub fn parse<T: EoSerialize>(bytes: &Bytes) -> T {
    T::deserialize(&EoReader::new(bytes.clone())).unwrap()
}

fn rows(schema: &Schema, names: impl IntoIterator<Item = String>) -> BTreeMap<i32, Row> {
    (1..).zip(names.into_iter().map(|name| Row::named(schema, &name))).collect()
}

fn read(schema: &Schema, files: &[Bytes], report: &mut Report) -> Option<Original> {
    Original::read(
        schema,
        files.iter().map(|file| (Place::file("pub"), file.clone())).collect(),
        report,
    )
}

/// Sets each field to its position, and looks for that value under its name in eolib's own record.
fn assert_agrees_with_eolib<R: EoSerialize + Default + serde::Serialize>(schema: &Schema) {
    let mut row = Row::named(schema, "Name");
    for ((field, number), position) in schema
        .fields
        .iter()
        .zip(&mut row.numbers)
        .zip(100..)
        .filter(|((field, _), _)| !field.json.is_empty())
    {
        *number = if matches!(field.kind, schema::Kind::Flag) { 1 } else { position };
    }
    let record: R = row.record(schema);
    assert_eq!(protocol::serialize(&record).unwrap(), row.encode(schema));
    let named = serde_json::to_value(record).unwrap();
    for (field, number) in
        schema.fields.iter().zip(&row.numbers).filter(|(field, _)| !field.json.is_empty())
    {
        let key = field
            .json
            .strip_prefix("heal_")
            .map_or(field.json.replace("parent", "parent_type"), |points| format!("{points}_heal"));
        let value = named[&key].get("Unrecognized").unwrap_or(&named[&key]);
        assert_eq!(
            value.as_i64().or(value.as_bool().map(i64::from)),
            Some((*number).into()),
            "{key}"
        );
    }
}

#[test]
fn the_schemas_agree_with_eolib() {
    assert_agrees_with_eolib::<EifRecord>(&ITEMS);
    assert_agrees_with_eolib::<EnfRecord>(&NPCS);
    assert_agrees_with_eolib::<EsfRecord>(&SPELLS);
    assert_agrees_with_eolib::<EcfRecord>(&CLASSES);
}

#[test]
fn every_field_survives_text_and_bytes_at_its_largest() {
    for (position, schema) in SCHEMAS.iter().enumerate() {
        let row = Row {
            numbers: schema.fields.iter().map(|field| field.most()).collect(),
            ..Row::named(schema, "Café \"€\" \\")
        };
        let world = World::inline(&row.to_toml(schema, 1)).unwrap();
        assert_eq!(
            read(schema, &world.content.pubs[position].files, &mut Report::default()).unwrap().rows,
            [row]
        );
    }
}

#[test]
fn the_original_bytes_go_out_until_a_record_is_edited() {
    let mut rows = rows(&ITEMS, ["Gold".into(), "Hat".into()]);
    let records: Vec<u8> = rows.values().flat_map(|row| row.encode(&ITEMS)).collect();
    let file = Bytes::from([b"EIF\x05\x06\x07\x08\x03\xFE\x03", &records[..]].concat());
    let original = read(&ITEMS, std::slice::from_ref(&file), &mut Report::default());
    assert_eq!(
        Pub::build(&ITEMS, &rows, original.as_ref()).unwrap().parts,
        std::slice::from_ref(&file)
    );

    let rids = [1, 2].map(|graphic| {
        rows.get_mut(&2).unwrap().numbers[0] = graphic;
        let edited: Eif = parse(&Pub::build(&ITEMS, &rows, original.as_ref()).unwrap().parts[0]);
        assert_eq!(
            (edited.version, edited.total_items_count, edited.items[1].graphic_id),
            (2, 2, graphic)
        );
        edited.rid
    });
    assert!(rids[0] != rids[1] && !rids.contains(&parse::<Eif>(&file).rid));
}

#[test]
fn a_long_pub_is_split_at_900_records_or_refused_with_the_reason() {
    let built =
        Pub::build(&ITEMS, &rows(&ITEMS, (0..1000).map(|id| id.to_string())), None).unwrap();
    let parts: Vec<_> = built
        .parts
        .iter()
        .map(parse::<Eif>)
        .map(|part| (part.items.len(), part.total_items_count))
        .collect();
    assert_eq!((parts, built.length), (vec![(900, 1001), (101, 1001)], 1001));

    let oversized = Bytes::from([&built.parts[0][..], &built.parts[1][10..]].concat());
    let original = read(&ITEMS, std::slice::from_ref(&oversized), &mut Report::default()).unwrap();
    let resent =
        Pub::build(&ITEMS, &(1..).zip(original.rows.clone()).collect(), Some(&original)).unwrap();
    assert_eq!((resent.files, resent.parts), (vec![oversized], built.parts));

    let refusal =
        Pub::build(&ITEMS, &rows(&ITEMS, (0..900).map(|_| "x".repeat(20))), None).unwrap_err();
    assert_eq!(
        refusal,
        "dat001.eif would be 71110 bytes, and a download holds 64004; shorten the names of its items"
    );
}

#[test]
fn a_broken_pub_is_refused_and_a_wrong_count_is_a_warning() {
    let file =
        Pub::build(&CLASSES, &rows(&CLASSES, ["Peasant".into()]), None).unwrap().files.remove(0);
    let mut report = Report::default();
    assert!(read(&CLASSES, &[file.slice(..file.len() - 1)], &mut report).is_none());
    assert!(read(&ITEMS, std::slice::from_ref(&file), &mut report).is_none());
    assert_eq!(read(&CLASSES, &[file.slice(..32)], &mut report).unwrap().rows.len(), 1);
    let messages: Vec<&str> =
        report.errors.iter().chain(&report.warnings).map(|problem| &*problem.message).collect();
    assert_eq!(
        messages,
        [
            "is cut short in record 2",
            "is not a pub of items: it lacks the 10-byte EIF header",
            "its header counts 2 records but it holds 1; the records are used"
        ]
    );
}

#[test]
fn a_pub_whose_header_miscounts_is_served_with_the_true_count_and_exported_as_it_is() {
    let rows = rows(&CLASSES, ["Peasant".into()]);
    let file = Pub::build(&CLASSES, &rows, None).unwrap().files.remove(0).slice(..32);
    let original = read(&CLASSES, std::slice::from_ref(&file), &mut Report::default());
    let built = Pub::build(&CLASSES, &rows, original.as_ref()).unwrap();
    assert_eq!((built.length, announced_length(&built.parts[0]), built.files), (1, 1, vec![file]));
}
