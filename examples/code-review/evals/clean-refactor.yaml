description: No defect. Nested conditions become early returns, and every input gives what it gave.
args: staged
files:
  shop/shipping.go: |
    package shop

    // Shipping returns the fee in cents.
    func Shipping(totalCents int, member bool) int {
    	fee := 0
    	if !member {
    		if totalCents < 5000 {
    			fee = 499
    		}
    	}
    	return fee
    }
change:
  shop/shipping.go: |
    package shop

    const (
    	freeFromCents = 5000
    	feeCents      = 499
    )

    // Shipping returns the fee in cents.
    func Shipping(totalCents int, member bool) int {
    	if member || totalCents >= freeFromCents {
    		return 0
    	}
    	return feeCents
    }
defects: []
