package planner

import (
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/syntax"
)

// The limits keep the check of any file quick. docs/language.md lists them.
const (
	maxNesting     = 8   // of skills that call skills
	maxDepth       = 32  // of a shape, a default or a `with`
	maxInputs      = 200 // of a skill
	maxTools       = 200 // of a step
	maxAttachments = 200 // in one text
	maxCommands    = 200 // in one text

	maxPieces          = 20_000    // expressions, inline commands, and values of `inputs` and `with`, in one skill
	maxExpressionBytes = 256 << 10 // in one skill
	maxTypeParts       = 5_000_000 // of the values in all expressions of one skill
)

// counts adds up what has been compiled of one skill.
type counts struct{ pieces, expressionBytes, typeParts int }

func (c counts) exceeded() bool {
	return c.pieces > maxPieces || c.expressionBytes > maxExpressionBytes || c.typeParts > maxTypeParts
}

// countPiece counts one more piece, and reports whether it is within the limits. Only the first that is not is reported.
func (c *compiler) countPiece(at syntax.Text, expressionBytes int) bool {
	if c.counts.exceeded() {
		return false
	}
	c.counts.pieces++
	c.counts.expressionBytes += expressionBytes
	switch {
	case c.counts.pieces > maxPieces:
		c.problems.Errorf(at, "a skill may have at most 20,000 expressions, inline commands and values; keep data in a file, and read it in a `run` step")
	case c.counts.expressionBytes > maxExpressionBytes:
		c.problems.Errorf(at, "the expressions of a skill may have at most 256 KiB together; keep data in a file, and read it in a `run` step")
	}
	return !c.counts.exceeded()
}

// compileCounted compiles an expression, and counts the sizes of the types in it.
func (c *compiler) compileCounted(text syntax.Text, problems *syntax.Problems) *expression.Expr {
	e := expression.Compile(text, c, problems)
	if c.counts.typeParts += e.TypeParts; c.counts.typeParts > maxTypeParts {
		c.problems.Errorf(text, "the values in a skill's expressions may have at most 5,000,000 fields and choices together, counted at each use; use smaller shapes")
	}
	return e
}
