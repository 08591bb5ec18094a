import csv

from analysis.psychds import DataSet, write_folder


def exported(study, folder, source="live", **options):
    write_folder(DataSet(study, source, **options).files(), folder)
    return folder


def data_file(folder, table):
    [path] = (path for path in folder.glob("data/*") if f"{table}_data" in path.name.lower())
    return path


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
