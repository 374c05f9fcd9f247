package plaintext

import "strings"

// Squeeze trims a text, and turns each run of white space in it into one space.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// WithoutSpace drops all white space.
func WithoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// Indentation returns the spaces and tabs that a line starts with.
func Indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
