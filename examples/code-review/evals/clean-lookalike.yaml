description: No defect. It looks like an injection, but the text that reaches the query comes from a fixed table in another file.
args: staged
files:
  reports/columns.py: |
    _SORT_COLUMNS = {"date": "placed", "amount": "total"}


    def sort_column(name):
        return _SORT_COLUMNS.get(name, "placed")
  reports/recent.py: |
    def recent(db, customer):
        query = "SELECT id, total, placed FROM orders WHERE customer_id = ? ORDER BY placed, id"
        return db.execute(query, (customer,)).fetchall()
change:
  reports/recent.py: |
    from reports.columns import sort_column


    def recent(db, customer, sort="date"):
        query = f"SELECT id, total, placed FROM orders WHERE customer_id = ? ORDER BY {sort_column(sort)}, id"
        return db.execute(query, (customer,)).fetchall()
defects: []
