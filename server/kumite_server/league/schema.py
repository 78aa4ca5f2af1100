"""The tables of ``league.sqlite``, and the migration from format 1 to format 2."""

import sqlite3

FORMAT_VERSION = 2
#: Format 1 stored no signatures. These belong to d44ccb1, the only release that wrote format 1.
FORMAT_1_RULES_SIGNATURE = "2ee6a71735eab248"
FORMAT_1_AI_SIGNATURES = {
    "idle": "196a5ca40251eece",
    "random": "919e32220a50ee9a",
    "machete": "9c58f79f11f60cf3",
    "zoner": "45eef567866b2d3d",
    "dynamic-scripting": "475301166fb6c23c",
    "knn": "43ffb2e7ae9f04a5",
    "fuzzy-knn": "ca7e27a3cc44e802",
    "mcts": "44ac045a677107ce",
    "mirror-mcts": "2c4ed73a3e1a1792",
    "rl-mcts": "d893cf53f4cbf6f9",
    "sensei": "ed2cdb8c705627d5",
    "sparring": "68f8b3c52804ca51",
}

#: The tables that are the same in both formats.
_COMMON_TABLES_SQL = """
CREATE TABLE facts (key TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE records (game INTEGER PRIMARY KEY, replay BLOB, p1_log TEXT, p2_log TEXT);
"""
#: The tables to which format 2 added signature columns.
_SIGNATURE_TABLES_SQL = """
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    format TEXT, character TEXT, p1 TEXT, p2 TEXT, repeat INTEGER,
    result TEXT NOT NULL, timing TEXT NOT NULL, lagged INTEGER NOT NULL,
    rules TEXT NOT NULL, p1_signature TEXT NOT NULL, p2_signature TEXT NOT NULL,
    UNIQUE (format, character, p1, p2, repeat, rules, p1_signature, p2_signature)
);
CREATE TABLE folders (
    entry TEXT, archive BLOB NOT NULL, rules TEXT NOT NULL, signature TEXT NOT NULL,
    PRIMARY KEY (entry, rules, signature)
);
"""
#: These select format 1's rows with format 2's columns. See also `fill_format_1_signature`.
_FORMAT_1_GAMES_SQL = f"""
SELECT *, '{FORMAT_1_RULES_SIGNATURE}' AS rules, '' AS p1_signature, '' AS p2_signature
"""
_FORMAT_1_SAVED_DATA_SQL = f"SELECT *, '{FORMAT_1_RULES_SIGNATURE}' AS rules, '' AS signature"
_MIGRATION_SQL = f"""
ALTER TABLE games RENAME TO format_1_games;
ALTER TABLE folders RENAME TO format_1_folders;
{_SIGNATURE_TABLES_SQL}
INSERT INTO games {_FORMAT_1_GAMES_SQL} FROM format_1_games;
INSERT INTO folders {_FORMAT_1_SAVED_DATA_SQL} FROM format_1_folders;
DROP TABLE format_1_games;
DROP TABLE format_1_folders;
"""


def upgrade_schema(connection: sqlite3.Connection, stored_format: int) -> None:
    """Create the tables if `stored_format` is 0, or migrate them if it is 1, in one transaction."""
    if stored_format < FORMAT_VERSION:
        script = _MIGRATION_SQL if stored_format else _COMMON_TABLES_SQL + _SIGNATURE_TABLES_SQL
        connection.executescript(f"BEGIN; {script} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


def create_format_1_views(connection: sqlite3.Connection) -> None:
    """Shadow a format 1 file's tables with temporary views in format 2. This writes nothing."""
    connection.executescript(f"""
    PRAGMA temp_store = MEMORY;
    CREATE TEMP VIEW games AS {_FORMAT_1_GAMES_SQL} FROM main.games;
    CREATE TEMP VIEW folders AS {_FORMAT_1_SAVED_DATA_SQL} FROM main.folders;
    """)


def fill_format_1_signature(
    connection: sqlite3.Connection, entry_id: str, built_in_name: str
) -> None:
    """Give the migrated rows of `entry_id` the format 1 signature of the AI `built_in_name`.

    The migration cannot do this, because format 1 did not store which entries are built-in AIs.
    """
    signature = FORMAT_1_AI_SIGNATURES.get(built_in_name, "")
    for table, id_column, signature_column in (
        ("games", "p1", "p1_signature"),
        ("games", "p2", "p2_signature"),
        ("folders", "entry", "signature"),
    ):
        connection.execute(
            f"UPDATE {table} SET {signature_column} = ? "
            f"WHERE {id_column} = ? AND {signature_column} = ''",
            [signature, entry_id],
        )
