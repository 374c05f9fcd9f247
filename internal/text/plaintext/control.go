package plaintext

// CountControls counts the control characters in content that are not white space. Text has few, if any.
func CountControls(content []byte) (n int) {
	for _, b := range content {
		if b < '\t' || '\r' < b && b < ' ' || b == 0x7f {
			n++
		}
	}
	return n
}
