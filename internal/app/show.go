package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"skillrun/engine"
	"skillrun/internal/journal"
	"skillrun/internal/report"
	"skillrun/internal/shape"
	"skillrun/internal/store"
	"skillrun/internal/term"
)

func showCommand() command {
	return command{
		name: "show", arguments: "show RUN [flags]", summary: "show a past run: its steps, its cost and its result",
		examples: "skillrun show last\nskillrun show last --format markdown -q > review.md",
		flags:    sharedFlags(report.Formats, "format", "json", "quiet"), run: withStore(show),
	}
}

func show(inv *invocation, runs *store.Store) error {
	info, err := inv.find(runs)
	if err != nil {
		return err
	}
	format, err := inv.format()
	if err != nil {
		return err
	}
	record := report.NewRecord(info.ID, info.Skill)
	if err := journal.Replay(runs, info.ID, record.Observe); err != nil {
		return err
	}
	var stored storedResult
	result := engine.Result{Status: engine.Status(info.Status), HasValue: info.Result != nil}
	if result.HasValue {
		if err := json.Unmarshal(info.Result, &stored); err != nil {
			return fmt.Errorf("the result of run %s is damaged: %w", info.ID, err)
		}
		result.Value = stored.Value.Value
	}
	if info.Error != "" {
		result.Err = errors.New(info.Error)
	}
	resultType := &shape.Type{Name: stored.Type}
	if err := report.CheckFormat(format, resultType); err != nil && result.HasValue {
		return err
	}
	shown := report.NewResult(result.Value, resultType)
	record.Close(result, shown)
	if inv.Bool("json") {
		return failure(report.WriteJSON(inv.out, record))
	}
	// With a format, or quiet, the result stands alone, as a run prints it.
	if !inv.IsSet("format") && !inv.Bool("quiet") {
		_, err = io.WriteString(inv.out, record.Text(term.StyleFor(inv.out)))
	} else if !result.HasValue {
		return failure(fmt.Errorf("run %s is %s, and has no result", info.ID, info.Status))
	}
	if err == nil && result.HasValue {
		err = shown.Write(inv.out, format)
	}
	return failure(err)
}
