"""Unpack one file, as a program of its own.

The parsers are native code, which a damaged or inflated file can crash or make fill the memory.
Here that ends only this process. The file comes on standard input and the sheets leave on
standard output, so nothing touches the disk.
"""

import marshal
import sys

from wardlight.core.intake.reading.unpacking.cells import Unpacked

TOO_LARGE, PASSWORD, WRONG_ENCODING = 3, 4, 5


def _sheets(data: bytes, form: str, encoding: str, max_cells: int) -> list[Unpacked]:
    if form == "workbook":
        from wardlight.core.intake.reading.unpacking.workbooks import workbook_sheets

        return list(workbook_sheets(data, max_cells))
    from wardlight.core.intake.reading.unpacking.packages import package_sheet

    return [package_sheet(data, form, encoding)]


def main(form: str, encoding: str, max_cells: int, max_memory: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold patient data
        inherited, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if sys.platform == "linux" and not 0 <= inherited < max_memory:
            resource.setrlimit(resource.RLIMIT_DATA, (max_memory, ceiling))
    try:
        sheets = _sheets(sys.stdin.buffer.read(), form, encoding, max_cells)
        sys.stdout.buffer.write(marshal.dumps([vars(sheet) for sheet in sheets]))
    except MemoryError:
        sys.exit(TOO_LARGE)
    except PermissionError:
        sys.exit(PASSWORD)
    except UnicodeError:
        sys.exit(WRONG_ENCODING)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
