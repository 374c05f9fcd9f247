package ir

import (
	"crypto/sha256"
	"fmt"
)

// SessionID is what ${CLAUDE_SESSION_ID} stands for in the run that has a scratch folder. It has the form of a UUID, as in Claude Code.
func SessionID(scratch string) string {
	sum := sha256.Sum256([]byte(scratch))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
