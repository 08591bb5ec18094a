"""`python -m config.database_password FOLDER` makes PostgreSQL's password for docker-compose.yml.

It is made once, and kept in two forms: bare for PostgreSQL's image, and as libpq's password file.
"""

import sys
from pathlib import Path

from core.secrets import stored_secret


def main(folder: Path) -> None:
    line = f"*:*:*:relylab:{stored_secret(folder / 'postgres-password')}\n"
    passfile = folder / "pgpass"
    passfile.touch(mode=0o600)  # libpq ignores one that others can read
    if passfile.read_text() != line:  # a running site reads it for each new connection
        passfile.write_text(line)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
