package agents

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/harness/replay"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/term"
)

// errUntold holds back a request whose model has not heard of an earlier attempt's writes.
var errUntold = errors.New("earlier writes are untold")

const (
	maxWritesTold = 100
	maxWriteLine  = 300
	wholeLog      = math.MaxInt
)

func shortLine(text string) string { return term.Shorten(term.Line(text), maxWriteLine) }

// untold describes the writes before an index of the log that the agent neither made nor heard of.
// It also returns the length of that part of the log.
func (c *conversation) untold(before int) (lines []string, length int) {
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	length = max(c.told, min(before, len(c.log.writes)))
	if !c.job.Writes && !slices.ContainsFunc(c.tools, func(t offer) bool { return toolname.IsMCP(t.Name) }) {
		return nil, length
	}
	for _, write := range c.log.writes[c.told:length] {
		if write.Number <= c.made[write.Call] {
			continue
		}
		line := "- " + shortLine(write.Summary)
		if output := strings.TrimSpace(shape.Text(write.Output)); !write.Command && output != "" {
			line += "\n  " + shortLine(output[strings.LastIndexByte(output, '\n')+1:])
		}
		lines = append(lines, line)
	}
	return lines, length
}

// tellOfWrites tells the model what earlier attempts have done. The log may have
// grown by the time of a replay, which must say the same, so its length is remembered.
func (c *conversation) tellOfWrites(ctx context.Context) error {
	_, length := c.untold(wholeLog)
	act := replay.Operation{Key: fmt.Sprint("told ", c.replies, " ", c.told)}
	remembered, err := c.Memory.Once(ctx, c.job, act, func() (string, error) { return strconv.Itoa(length), nil })
	if err != nil {
		return err
	}
	if then, _ := strconv.Atoi(remembered); then > c.told {
		length = then
	}
	lines, length := c.untold(length)
	c.told = length
	if more := len(lines) - maxWritesTold; more > 0 {
		lines = append([]string{fmt.Sprintf("- %d calls before these", more)}, lines[more:]...)
	}
	if lines != nil {
		c.steered = true
		c.messages = append(c.messages, user("An earlier try at this task has already made the calls below, each shown with the last line of its output. "+
			"Nothing was undone, so go on from there, and do not do the same again in another way. "+
			"If you repeat such a call, you get its old output; only a further call runs it again.\n"+strings.Join(lines, "\n")))
	}
	return nil
}
