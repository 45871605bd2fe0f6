"""Write the test files with pandas, pyarrow, openpyxl and numpy. Run it in this directory."""

import datetime
import decimal

import numpy as np
import openpyxl
import pandas as pd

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
