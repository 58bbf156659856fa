use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const TABLE: &str = "CREATE TABLE `accounts` (`username` varchar(16) NOT NULL, `fullname` text);\n";
const ROWS: &str = "INSERT INTO `accounts` VALUES ('ann','Café d\\'Or; (1),'),('bob',NULL);\n";
const READ: [&str; 2] = ["ann|Café d'Or; (1),", "bob|NULL"];

const MARIADB: &str = include_str!("../../../../tests/player_import/players.sql");

const MYSQL_8: &str = r#"-- MySQL dump 10.13  Distrib 8.0.36, for Linux (x86_64)
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!50503 SET NAMES utf8mb4 */;
SET @MYSQLDUMP_TEMP_LOG_BIN = @@SESSION.SQL_LOG_BIN;
SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5';
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `eo` /*!40100 DEFAULT CHARACTER SET utf8mb4 */ /*!80016 DEFAULT ENCRYPTION='N' */;
USE `eo`;
DROP TABLE IF EXISTS `accounts`;
CREATE TABLE `accounts` (
  `username` varchar(16) CHARACTER SET latin1 COLLATE latin1_bin NOT NULL COMMENT 'a, (b',
  `fullname` text DEFAULT (_utf8mb4'x,y'),
  `key` int unsigned zerofill DEFAULT '0' /*!80023 INVISIBLE */,
  `photo` blob,
  PRIMARY KEY (`username`) USING BTREE,
  FULLTEXT KEY `names` (`fullname`) /*!50100 WITH PARSER `ngram` */ ,
  CONSTRAINT `c` CHECK ((`key` in (1,2)))
) ENGINE=InnoDB /*!50100 PARTITION BY KEY () PARTITIONS 2 */;
LOCK TABLES `accounts` WRITE;
INSERT INTO `accounts` VALUES ('ann','Café d\'Or; (1),',-1,_binary '\0\\'),(0x626F62,NULL,b'10',1.5e3);
UNLOCK TABLES;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`%`*/ /*!50003 TRIGGER `t` AFTER DELETE ON `accounts` FOR EACH ROW BEGIN
  -- It's a comment.
  INSERT INTO accounts VALUES ('*/', NOW()); /* And so's this. */
END */;;
CREATE DEFINER=`root`@`%` PROCEDURE `p`() BEGIN DELETE FROM accounts; INSERT INTO accounts VALUES (1),(2); END ;;
DELIMITER ;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50001 VIEW `v` AS select 1 AS `one` */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
"#;

const PHP_MY_ADMIN: &str = r#"-- phpMyAdmin SQL Dump
SET SQL_MODE = "NO_AUTO_VALUE_ON_ZERO";
START TRANSACTION;
SET time_zone = "+00:00";
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
-- --------------------------------------------------------
CREATE TABLE `accounts` (
  `username` varchar(16) NOT NULL,
  `fullname` text DEFAULT NULL
) ENGINE=MyISAM DEFAULT CHARSET=latin1;
TRUNCATE TABLE `accounts`;
INSERT INTO `accounts` (`username`, `fullname`) VALUES
('ann', 'Café d''Or; (1),'),
('bob', NULL);
DELIMITER $$
CREATE TRIGGER `table_t` BEFORE INSERT ON `accounts` FOR EACH ROW BEGIN SET @a = 1; END
$$
DELIMITER ;
CREATE TABLE `v` (
`one` int(1)
);
DROP TABLE IF EXISTS `v`;
CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `v`  AS SELECT 1 AS `one` ;
ALTER TABLE `accounts`
  ADD PRIMARY KEY (`username`);
COMMIT;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
"#;

const HEIDI_SQL: &str = r#"# HeidiSQL Version: 12.6
/*!40101 SET NAMES utf8 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
CREATE DATABASE IF NOT EXISTS `eo` /*!40100 DEFAULT CHARACTER SET latin1 */;
USE `eo`;
CREATE TABLE IF NOT EXISTS `Accounts` (`username` varchar(16), `fullname` text);
INSERT INTO `Accounts` VALUES ('gone', '');
DELETE FROM `Accounts`;
REPLACE INTO `Accounts` (`fullname`, `username`) VALUES
	('Café d\'Or; (1),', 'ann');
INSERT IGNORE INTO `eo`.`Accounts` (`username`) VALUES
	('bob');
SET @OLDTMP_SQL_MODE=@@SQL_MODE, SQL_MODE='';
DELIMITER //
CREATE TRIGGER `t` BEFORE INSERT ON `Accounts` FOR EACH ROW BEGIN SET @a = 4 / 2; END//
DELIMITER ;
SET SQL_MODE=@OLDTMP_SQL_MODE;
/*!40101 SET SQL_MODE=IFNULL(@OLD_SQL_MODE, '') */;
"#;

/// Returns the accounts of a dump, or its fault with the line.
fn read_named(dump: &[u8], named: Option<&str>) -> Result<Vec<String>, String> {
    let mut audit = Audit::default();
    let copy =
        copy(dump, named, &mut audit).map_err(|fault| format!("{}: {fault}", audit.place))?;
    let select = "SELECT username || '|' || coalesce(fullname, 'NULL') FROM accounts";
    let mut select = copy.connection.prepare(select).map_err(|error| error.to_string())?;
    let rows = select.query_map([], |row| row.get(0)).unwrap();
    rows.collect::<Result<_, _>>().map_err(|error| error.to_string())
}

fn read(dump: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    read_named(dump.as_ref(), None)
}

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(bytes).collect()
}

#[test]
fn each_tools_dump_has_the_same_rows_however_it_is_saved() {
    for dump in [&format!("{TABLE}{ROWS}"), MYSQL_8, PHP_MY_ADMIN, HEIDI_SQL] {
        let windows = dump.replace('\n', "\r\n");
        let saved = [
            dump.into(),
            format!("\u{feff}{windows}").into(),
            utf_16(&windows, u16::to_le_bytes),
            utf_16(dump, u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(read(bytes).unwrap(), READ, "{dump}");
        }
    }
}

#[test]
fn a_long_dump_in_utf_16_loses_nothing_between_buffers() {
    let dump =
        format!("{TABLE}INSERT INTO accounts VALUES {}('a','');", "('é€','😀'),".repeat(5000));
    let rows = read(utf_16(&dump, u16::to_le_bytes)).unwrap();
    assert_eq!(rows.iter().filter(|row| *row == "é€|😀").count(), 5000);
}

#[test]
fn latin_1_is_read_as_the_dump_declares_it() {
    let dump =
        format!("/*!40101 SET NAMES latin1 */;{TABLE}INSERT INTO accounts VALUES ('é€','Ã©');");
    assert_eq!(read(text::to_bytes(&dump)).unwrap(), ["é€|Ã©"]);
    assert_eq!(read(format!("\u{feff}{dump}")).unwrap(), ["é€|Ã©"]);
}

#[test]
fn a_column_that_a_row_leaves_out_has_its_default() {
    let dump =
        "CREATE TABLE accounts (username text, fullname int NOT NULL DEFAULT -7, KEY (username));
                INSERT INTO accounts (username) VALUES ('ann');";
    assert_eq!(read(dump).unwrap(), ["ann|-7"]);
}

#[test]
fn a_dump_with_no_tables_needs_the_names_of_its_columns() {
    assert_eq!(read(ROWS.replace("VALUES", "(username, fullname) VALUES")).unwrap(), READ);
    assert!(read(ROWS).unwrap_err().contains("without --no-create-info"));
}

#[test]
fn of_several_databases_the_games_is_taken() {
    let forum = "USE forum; CREATE TABLE accounts (id int); INSERT INTO posts VALUES (NOW());";
    let one = format!("{forum} USE live; {TABLE}{ROWS}");
    assert_eq!(read(&one).unwrap(), READ);
    let two = format!("{one} USE test; {TABLE}");
    assert_eq!(read_named(two.as_bytes(), Some("live")).unwrap(), READ);
    assert!(read(two).unwrap_err().contains("several databases (live, test)"));
}

#[test]
fn a_dump_that_is_cut_anywhere_before_its_closing_lines_is_refused_at_its_last_line() {
    for (dump, opening) in
        [(MARIADB, "*/;"), (MYSQL_8, "*/;"), (PHP_MY_ADMIN, "TION;"), (HEIDI_SQL, "ZERO' */;")]
    {
        let first = dump.find(opening).unwrap() + opening.len();
        let closing = ["SQL_MODE=@OLD_SQL", "CLIENT=@OLD", "IFNULL"];
        let last = closing.iter().find_map(|words| dump.find(words)).unwrap();
        let line_ends = dump.match_indices('\n').map(|(index, _)| index + 1);
        for length in line_ends.chain((0..last).step_by(13)).filter(|it| (first..last).contains(it))
        {
            let cut = &dump.as_bytes()[..length];
            let line = cut.trim_ascii_end().split(|byte| *byte == b'\n').count();
            let fault = read(cut).unwrap_err();
            let is_at_the_end = |line| fault.starts_with(&format!(":{line}: the dump is cut off"));
            let is_indented = cut.last().is_some_and(|byte| b" \t".contains(byte));
            assert!(
                is_at_the_end(line) || is_indented && is_at_the_end(line + 1),
                "{length}: {fault}"
            );
        }
    }
}

#[test]
fn a_compact_dump_is_refused_if_cut_in_a_statement_and_else_gets_a_warning() {
    let dump = format!("{TABLE}{ROWS}");
    for end in ["NULL)", "(1),'),", "(1),')", "Caf"] {
        let cut = &dump[..dump.find(end).unwrap() + end.len()];
        assert!(read(cut).unwrap_err().starts_with(":2: the dump is cut off"), "{end}");
    }
    for (dump, warnings) in [(&*dump, 1), (MARIADB, 0)] {
        let mut audit = Audit::default();
        assert!(copy(dump.as_bytes(), None, &mut audit).is_ok());
        assert_eq!(audit.report.warnings.len(), warnings);
    }
}

#[test]
fn what_no_dump_has_is_refused_with_its_line_and_no_value() {
    let long = format!("INSERT INTO accounts VALUES ('{}','');", "x".repeat(MAX_PIECE_BYTES));
    let deep =
        format!("INSERT INTO accounts VALUES ({}1{},1);", "(".repeat(9999), ")".repeat(9999));
    for (statement, fault) in [
        ("UPDATE accounts SET fullname = 'secret';", ":2: this statement is damaged, or is none"),
        ("DELETE FROM accounts WHERE username = 'secret';", ":2: this statement is damaged"),
        ("INSERT INTO accounts SELECT 'secret', 1;", ":2: this statement is damaged"),
        (
            "INSERT INTO accounts VALUES ('a','b'),\n('secret');",
            ":3: a row of table accounts has 1 ",
        ),
        ("INSERT INTO accounts VALUES ('a',MD5('secret'));", ":2: a row of table accounts is dam"),
        ("INSERT INTO accounts (age) VALUES ('secret');", ":2: table accounts has no column \"age"),
        ("/*!40101 SET NAMES cp1250 */;", ":2: its character set is neither"),
        (&long, ":2: a row or a statement is over 4 MiB"),
        (&deep, ":2: a row of table accounts is damaged"),
    ] {
        let said = read(format!("{TABLE}{statement}")).unwrap_err();
        assert!(said.starts_with(fault) && !said.contains("secret"), "{said}");
    }
    assert_eq!(read(format!("{TABLE}{}{ROWS}", long.replace("accounts", "files"))).unwrap(), READ);
}

#[test]
fn letters_that_powershell_has_garbled_are_refused() {
    let dump = format!("{TABLE}{}", ROWS.replace('é', "├⌐"));
    assert!(read(utf_16(&dump, u16::to_le_bytes)).unwrap_err().contains("--result-file"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_arrives_whole(text in r#"[a;,()'"`\\/*#!\n\r\x00\x1a%_é€ -]{0,30}"#) {
        let escapes = [("\\", r"\\"), ("'", r"\'"), ("\0", r"\0"), ("\n", r"\n"), ("\x1a", r"\Z")];
        let escaped = escapes.iter().fold(text.clone(), |text, (raw, to)| text.replace(raw, to));
        let rows = read(format!("{TABLE}INSERT INTO accounts VALUES ('a','{escaped}'),('b','');"));
        prop_assert_eq!(rows.unwrap(), [format!("a|{text}"), "b|".into()]);
    }

    #[test]
    fn no_damage_causes_a_panic(
        dump in prop::sample::select(&[MYSQL_8, PHP_MY_ADMIN, HEIDI_SQL][..]),
        changes in prop::collection::vec((any::<prop::sample::Index>(), 0..9_usize, r#"[(),;'`\\/*!.x0ÿ -]{0,3}"#), 1..5),
    ) {
        let mut dump = dump.as_bytes().to_vec();
        for (place, length, new) in changes {
            let start = place.index(dump.len() - length);
            dump.splice(start..start + length, text::to_bytes(&new));
        }
        let _ = read(dump);
    }
}
