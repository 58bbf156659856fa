//! Players in a running MariaDB, and in the dumps that its own tool makes.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use sqlx::mysql::{MySqlConnectOptions, MySqlConnection};
use tempfile::TempDir;

use super::dumps::{PLAYERS, assert_the_veteran_plays};
use super::*;
use crate::common::eventually;

/// The password of the user `eo`, who may only read. It would need escapes in a URL.
const PASSWORD: &str = "s3s@me/#1";

/// A server of the test's own, on a free port of loopback.
struct MariaDb {
    port: u16,
    child: Child,
    _folder: TempDir,
}

impl MariaDb {
    async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let path =
            |option: &str, name| format!("--{option}={}", folder.path().join(name).display());
        let shared = [
            "--no-defaults".into(),
            path("datadir", "data"),
            path("tmpdir", "."),
            "--innodb-log-file-size=4M".into(),
        ];
        let mut install = Command::new("mariadb-install-db");
        install.args(&shared).args(["--auth-root-authentication-method=normal", "--skip-test-db"]);
        let installed = install.output().unwrap_or_else(|error| panic!("install MariaDB: {error}"));
        assert!(installed.status.success(), "{}", text(&installed.stderr));

        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        // Debian keeps the server off a plain user's `PATH`.
        let program = ["/usr/sbin/mariadbd"].into_iter().find(|path| fs::exists(path).unwrap());
        let child = Command::new(program.unwrap_or("mariadbd"))
            .args(shared)
            .args([
                format!("--port={port}"),
                path("socket", "socket"),
                path("log-error", "log.err"),
            ])
            .args(["--bind-address=127.0.0.1", "--user=root"])
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let log = folder.path().join("log.err");
        let server = Self { port, child, _folder: folder };
        let log = || fs::read_to_string(&log).unwrap_or_default();
        assert!(eventually(|| log().contains("ready for connections")), "{}", log());
        let user = format!("CREATE USER eo IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON *.* TO eo");
        server.run(&user).await.close().await.unwrap();
        server
    }

    /// Runs statements as root, and returns the connection.
    async fn run(&self, sql: &str) -> MySqlConnection {
        let url = format!("mysql://root@127.0.0.1:{}", self.port);
        let mut connection = MySqlConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
        connection
    }

    async fn create(&self, name: &str, sql: &str) {
        let sql = format!("CREATE DATABASE {name} CHARACTER SET utf8mb4; USE {name}; {sql}");
        self.run(&sql).await.close().await.unwrap();
    }

    fn dump(&self, arguments: &str) -> Vec<u8> {
        let mut dump = Command::new("mariadb-dump");
        dump.args(["--no-defaults", "--protocol=tcp", "--host=127.0.0.1", "--user=root"]);
        let output =
            dump.arg(format!("--port={}", self.port)).args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", text(&output.stderr));
        output.stdout
    }

    fn eoserv_settings(&self, name: &str) -> String {
        let port = self.port;
        format!(
            "DBType = mysql\nDBHost = 127.0.0.1\nDBPort = {port}\nDBUser = eo\nDBPass = {PASSWORD}\nDBName = {name}\n"
        )
    }
}

impl Drop for MariaDb {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Returns the statements that give MySQL the tables of an SQLite file.
async fn tables_of(host: &Host, file: &str) -> String {
    let (mut old, mut sql) = (host.open_old(file).await, String::new());
    let tables = "SELECT t.name, group_concat(c.name, ' ') FROM sqlite_schema t, \
                  pragma_table_info(t.name) c GROUP BY t.name";
    let tables: Vec<(String, String)> = sqlx::query_as(tables).fetch_all(&mut old).await.unwrap();
    for (table, columns) in tables {
        let list = |each: &dyn Fn(&str) -> String, between| {
            Vec::from_iter(columns.split(' ').map(each)).join(between)
        };
        let kind = |name: &str| match name {
            "created_at" => "DATETIME",
            "id" | "character_id" | "level" => "INT",
            _ => "TEXT",
        };
        sql += &format!(
            "CREATE TABLE `{table}` ({});",
            list(&|it| format!("`{it}` {}", kind(it)), ",")
        );
        let cells = list(&|it| format!("quote(`{it}`)"), " || ',' || ");
        let rows =
            format!("SELECT 'INSERT INTO `{table}` VALUES (' || {cells} || ');' FROM `{table}`");
        let rows: Vec<String> =
            sqlx::query_scalar(AssertSqlSafe(rows)).fetch_all(&mut old).await.unwrap();
        sql += &rows.concat();
    }
    sql
}

/// Adds a trigger, a view, a procedure, binary data and a web site's table.
const EXTRAS: &str = r"
    ALTER TABLE characters ADD photo BLOB DEFAULT x'00ff27e95c', ADD is_online BIT DEFAULT 1;
    ALTER TABLE accounts MODIFY email VARCHAR(64) CHARACTER SET utf8mb4;
    UPDATE accounts SET email = 'é€@example.com';
    INSERT INTO guilds VALUES ('TEA', 'thé', 'Œuvres “€5”', 1, 'Maître,', 7);
    CREATE TABLE web_votes (id INT) SELECT 1 AS id;
    CREATE VIEW ranking AS SELECT name FROM characters;
    CREATE TRIGGER noted AFTER DELETE ON accounts FOR EACH ROW BEGIN
        INSERT INTO web_votes VALUES (2); DELETE FROM characters; SET @a = '*/;';
    END;
    CREATE PROCEDURE wipe() BEGIN DELETE FROM accounts; INSERT INTO web_votes VALUES (3), (4); END";

async fn assert_has_every_letter(host: &Host) {
    assert_eq!(host.rows("title", "characters").await, ["Café d'Or; (1)"]);
    assert_eq!(host.rows("email", "accounts").await, ["é€@example.com"]);
    let guild = host.rows("name, description, ranks", "guilds").await;
    assert_eq!(guild[0].trim_end(), "thé|Œuvres “€5”|Maître");
}

#[tokio::test]
#[ignore = "needs MariaDB"]
async fn eoserv_moves_from_mysql_and_from_each_kind_of_its_dumps() -> Result<()> {
    let (server, host) = (MariaDb::start().await, old_server());
    server.create("eo", &format!("{PLAYERS}\n{EXTRAS}")).await;
    let before = server.dump("--skip-dump-date eo");
    host.write("old/config.ini", &server.eoserv_settings("eo"));
    let live = host.json(&IMPORT);
    assert_says(&live, &["table web_votes: not imported"]);
    assert!(!live.to_string().contains("may still be running"), "{live:#}");
    assert!(server.dump("--skip-dump-date eo") == before);
    assert_has_every_letter(&host).await;
    assert_the_veteran_plays(&host).await?;

    for arguments in [
        "--routines eo",
        "--skip-extended-insert --complete-insert eo",
        "--hex-blob --single-transaction --no-autocommit eo",
        "--compact eo",
        "--compact --default-character-set=latin1 eo",
        "--default-character-set=latin1 eo",
        "--compatible=ansi --replace eo",
        "--skip-opt --insert-ignore eo",
        "--databases --add-drop-database eo",
        "--all-databases --routines --events",
    ] {
        fs::remove_dir_all(host.path("new")).unwrap();
        fs::write(host.path("dump.sql"), server.dump(arguments)).unwrap();
        let dumped = host.json(&[&IMPORT[..], &["--database", "dump.sql"]].concat());
        assert_eq!(dumped["players"], live["players"], "{arguments}");
        assert_has_every_letter(&host).await;
    }
    fs::remove_dir_all(host.path("new")).unwrap();
    faults_name_their_cause_and_no_password(&server, &host).await;
    Ok(())
}

/// Ends with an import by a URL, whose password is in the environment.
async fn faults_name_their_cause_and_no_password(server: &MariaDb, host: &Host) {
    server.create("empty", "DO 0").await;
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    for (setting, cause) in [
        ("DBPass = s3s@me".into(), "the server refuses the user or the password"),
        ("DBName = other".into(), "the server has no such database"),
        ("DBName = empty".into(), "it has no accounts table"),
        (format!("DBPort = {closed}"), "no MySQL server can be reached there"),
    ] {
        host.write("old/config.ini", &(server.eoserv_settings("eo") + &setting));
        let errors = host.refuses(&[]);
        assert_says(&errors, &["mysql://eo@127.0.0.1:", cause]);
        assert!(!errors.contains("s3s"), "{errors}");
    }

    // What the old server has not committed is not read.
    let _writing = server.run("USE eo; BEGIN; UPDATE characters SET goldbank = 5").await;
    let url = format!("mysql://eo@127.0.0.1:{}/eo", server.port);
    let its_own = url.parse::<MySqlConnectOptions>().unwrap().password(PASSWORD);
    let _running = its_own.connect().await.unwrap();
    let mut import = host.command(&[&IMPORT[..], &["--json", "--database", &url]].concat());
    let output = import.env("MYSQL_PWD", PASSWORD).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let report = serde_json::from_slice(&output.stdout).unwrap();
    assert_total(&report, "bank_gold", [0, 0, 0]);
    assert_says(&report, &["the old server may still be running"]);
    let mut written = files_in(&host.path("new")).into_values().chain([output.stdout]);
    assert!(!written.any(|bytes| text(&bytes).contains("s3s")));
}

#[tokio::test]
#[ignore = "needs MariaDB"]
async fn reoserv_moves_from_mysql_with_its_tables_of_today_or_of_before_1_16() -> Result<()> {
    let server = MariaDb::start().await;
    for (name, driver, change) in
        [("newer", "driver = 'mysql'", ""), ("older", "", reoserv::AS_BEFORE_1_16)]
    {
        let host = reoserv::host().await;
        host.alter(reoserv::DATABASE, change).await;
        server.create(name, &tables_of(&host, reoserv::DATABASE).await).await;
        let address = format!("host = '127.0.0.1'\nport = '{}'\nname = '{name}'", server.port);
        host.write("old/config/Config.toml", &format!("[database]\n{driver}\n{address}"));
        let login = format!("[database]\nusername = 'eo'\npassword = '{PASSWORD}'");
        host.write("old/config/Config.local.toml", &login);
        fs::write(host.path("dump.sql"), server.dump(name)).unwrap();
        let dumped = host.json(&["import", "old", "--into", "dumped", "--database", "dump.sql"]);
        assert_eq!(host.json(&IMPORT)["players"], dumped["players"]);
        assert_anns_rows(&host, 1).await;
        let (_server, mut ann) = host.log_in_twice("Ann Lee", "café€ 1").await?;
        assert_is_ann(&mut ann).await?;
    }
    Ok(())
}
