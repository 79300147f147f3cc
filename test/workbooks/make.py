"""Writes the workbooks in this folder, with programs that share no code with the pack's reader.

Run it here, with openpyxl, XlsxWriter and LibreOffice installed: python3 make.py
"""
import datetime
import os
import subprocess

import openpyxl
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

# The rows of test/unit/dataset.test.ts under a title, between a sheet of notes and a hidden one.
book = xlsxwriter.Workbook('tickets.xlsx')
book.add_worksheet('Notes').write_column(0, 0, ['How to label', 'Ask the team'])
sheet = book.add_worksheet('Cases')
sheet.right_to_left()
sheet.merge_range('B1:H1', 'Tickets')
sheet.write_row('B3', ['Case ID', 'text', 'label', 'price', 'phone', 'risk_level', 'tags'])
sheet.write_row('B4', ['a', 'چاپگر, "خراب"\nاست; ', 'Hardware', 1.5, '0912', 'high', 'smoke, fa'])
sheet.write_row('B6', [2, '', 'Other', 20])
sheet.write('F6', 7, book.add_format({'num_format': '000'}))
old = book.add_worksheet('Old cases')
old.write_row(0, 0, ['text', 'label'])
old.write_row(1, 0, ['old', 'Other'])
old.hide()
book.close()

book = openpyxl.Workbook()
book.epoch = CALENDAR_MAC_1904
sheet = book.active
sheet.title = 'Kinds'
sheet.append(['q', 'label', 'day', 'moment', 'time', 'sure', 'sum', 'nothing'])
sheet.append(['a', 'both', datetime.date(2026, 3, 1), datetime.datetime(2026, 3, 1, 10, 30), datetime.time(9, 5), True,
              '=0.1+0.2', '=IF(1,"","")'])
sheet.append(['b'])
sheet.merge_cells('B2:B3')
sheet = book.create_sheet('Broken')
for row in [['q', 'label'], ['a', '#N/A'], ['b', 'fine']]:
    sheet.append(row)
sheet['XFD1048576'] = 'far away'
book.save('uncomputed.xlsx')

# LibreOffice works the formulas out, as Excel does when a person saves the file.
subprocess.run(['soffice', '--headless', '--convert-to', 'xlsx', '--outdir', 'saved', 'uncomputed.xlsx'], check=True)
os.replace('saved/uncomputed.xlsx', 'kinds.xlsx')
os.rmdir('saved')

book = openpyxl.Workbook()
for row in [['case_id', 'item.price', 'human_rating', 'output_feedback'], [7, 1250.5, 'Fail', 'بد، خیلی']]:
    book.active.append(row)
book.save('review.xlsx')
