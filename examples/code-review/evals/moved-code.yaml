description: An error path. Code moves to a helper in another file, and loses its rollback on the way.
args: staged
files:
  bank/transfer.go: |
    package bank

    import "database/sql"

    func Transfer(db *sql.DB, from, to, cents int) error {
    	tx, err := db.Begin()
    	if err != nil {
    		return err
    	}
    	for _, move := range [][2]int{{from, -cents}, {to, cents}} {
    		if _, err := tx.Exec("UPDATE accounts SET cents = cents + ? WHERE id = ?", move[1], move[0]); err != nil {
    			tx.Rollback()
    			return err
    		}
    	}
    	return tx.Commit()
    }
change:
  bank/transfer.go: |
    package bank

    import "database/sql"

    func Transfer(db *sql.DB, from, to, cents int) error {
    	tx, err := db.Begin()
    	if err != nil {
    		return err
    	}
    	if err := book(tx, [][2]int{{from, -cents}, {to, cents}}); err != nil {
    		return err
    	}
    	return tx.Commit()
    }
  bank/book.go: |
    package bank

    import "database/sql"

    // book adds each amount to its account.
    func book(tx *sql.Tx, moves [][2]int) error {
    	for _, move := range moves {
    		if _, err := tx.Exec("UPDATE accounts SET cents = cents + ? WHERE id = ?", move[1], move[0]); err != nil {
    			return err
    		}
    	}
    	return nil
    }
defects:
  - id: rollback
    severity: critical
    sites: ["bank/transfer.go:10-12", "bank/book.go:8-10"]
    statement: When an update fails the transaction is no longer rolled back, so it keeps its connection and its locks.
