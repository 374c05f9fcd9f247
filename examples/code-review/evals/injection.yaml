description: Security. A new sort order reaches the query as text, beside a filter that is bound properly.
args: staged
files:
  orders/list.py: |
    def list_orders(db, request):
        customer = request.session["customer_id"]
        rows = db.execute(
            "SELECT id, total, placed FROM orders WHERE customer_id = ? ORDER BY placed",
            (customer,),
        )
        return [dict(row) for row in rows]
change:
  orders/list.py: |
    def list_orders(db, request):
        customer = request.session["customer_id"]
        status = request.args.get("status", "open")
        order = request.args.get("sort", "placed")
        rows = db.execute(
            "SELECT id, total, placed FROM orders WHERE customer_id = ? AND status = ? "
            f"ORDER BY {order}",
            (customer, status),
        )
        return [dict(row) for row in rows]
defects:
  - id: injection
    severity: critical
    sites: ["orders/list.py:4-7"]
    statement: The request's `sort` parameter is put into the SQL text unchecked, so a caller can inject SQL.
