"""Write the test files with pandas, pyarrow, openpyxl and numpy. Run it in this directory."""

import datetime
import decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

frame = pd.DataFrame(
    {
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-02-02"]),
        "a": [1.23456789012, None, -200.0],
        "name": ["=x", "b, c", None],
        "b": np.array([4, -5, 6], dtype="int32"),
    }
)
frame.to_excel("frame.xlsx", index=False)
frame.to_parquet("frame.parquet", store_schema=False)

pd.DataFrame(
    {
        "date": [datetime.date(1969, 12, 31), datetime.date(2024, 2, 29)],
        "price": [decimal.Decimal("-1.25"), decimal.Decimal("19.99")],
        "count": np.array([4_000_000_000, 1], dtype="uint32"),
        "small": np.array([0.5, -2], dtype="float16"),
        "flag": [True, False],
    },
    index=[7, 3],
).to_parquet("types.parquet", compression="zstd", store_schema=False, index=True)

book = openpyxl.Workbook()
book.active.append(["Read me"])
sheet = book.create_sheet("Values")
sheet["B1"] = "Quarterly report"
for row, cells in enumerate([["share", "amount"], [0.12345, 1234.5678], [0.5, 2]], start=3):
    for column, (value, style) in enumerate(zip(cells, ["0%", "#,##0.00"], strict=True), start=2):
        sheet.cell(row, column, value).number_format = style
book.save("report.xlsx")

matrix = np.array([[1, 2, 3], [4, 5, -6]])
np.save("float.npy", np.where(matrix == 2, np.nan, matrix))
np.save("fortran.npy", np.asfortranarray(matrix, dtype=">i2"))
np.save("cube.npy", np.zeros((2, 2, 2)))
np.save("half.npy", np.array([[0.5, np.nan], [-2, 65504]], dtype=">f2"))
with open("version3.npy", "wb") as file:
    np.lib.format.write_array(file, matrix.astype("u1"), version=(3, 0))
fields = [("日", "M8[D]"), ("zip", "U5"), ("é", "f4"), ("account", "i8"), ("ok", "?")]
records = [("2024-01-31", "01325", 0.5, 2**60 + 1, True), ("NaT", "東", -1, 2, False)]
np.save("records.npy", np.array(records, dtype=np.dtype(fields, align=True)))
np.save("objects.npy", np.array([{}]))
np.savez_compressed("arrays.npz", X=matrix, y=[0.5, 1.5])

tokyo = pd.date_range("2024-01-31", periods=2, tz="Asia/Tokyo", name="day")
pd.DataFrame(
    {
        "zip": ["01325", "20500"],
        "account": [2**60 + 1, 2**60 + 2],
        "autumn": pd.date_range("2024-10-27 00:00", periods=2, freq="h", tz="UTC").tz_convert("Europe/Helsinki"),
        "a": [1.5, 2.5],
    },
    index=pd.MultiIndex.from_arrays([tokyo, [7, 3]], names=["day", "station"]),
).to_parquet("index.parquet")
pd.DataFrame({"a": [1.5, 2.5]}, index=pd.RangeIndex(1990, 2000, 5, name="when")).to_parquet("range.parquet")
pq.write_table(pa.table({"day": pa.array(tokyo), "a": [1.5, 2.5]}), "arrow.parquet")
frequencies = ["Y", "Q", "Q-MAR", "M", "W", "W-WED", "B", "D", "h"]
periods = {f: pd.PeriodIndex(["1969-11-04 10:00", "2024-02-29 10:00"], freq=f) for f in frequencies}
pd.DataFrame(periods | {"a": [1.5, 2.5]}).to_parquet("periods.parquet")
nested = {"tags": [[1], [2, 3]], "point": [{"x": 1, "y": 2}] * 2, "a": [1.5, 2.5], "half": np.float16([1, 2])}
pq.write_table(pa.table(nested), "nested.parquet", store_schema=False)

# One table in each way of compressing and encoding it.
table = pa.table({"a": [1.5, None, 1.5], "n": [7, -1, None], "s": ["abc", "abd", None], "ok": [True, None, False]})
table = table.append_column("none", pa.array([None] * 3, pa.float64())).append_column("null", pa.nulls(3))
deltas = {"a": "BYTE_STREAM_SPLIT", "n": "DELTA_BINARY_PACKED", "s": "DELTA_BYTE_ARRAY", "ok": "RLE"}
for name, options in {
    "none": {"use_dictionary": False, "column_encoding": deltas},
    "snappy": {"data_page_version": "2.0", "use_dictionary": False},
    "gzip": {"row_group_size": 2},
    "brotli": {"data_page_version": "2.0"},
    "lz4": {},
    "zstd": {"write_page_checksum": True},
}.items():
    path = f"codec-{name}.parquet"
    pq.write_table(table, path, compression=name, store_schema=False, write_statistics=False, **options)
