package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// IsID reports whether text is the full id of an object.
func IsID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Blob returns the content of the blob with the given full id. All calls share
// one git process, which [Repo.Close] ends.
func (r *Repo) Blob(ctx context.Context, id string) ([]byte, error) {
	if !IsID(id) {
		return nil, fmt.Errorf("%q is not a git object id", id)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b := &r.blobs
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if b.closed {
		return nil, errors.New("the git repository is closed")
	}
	if b.batch == nil {
		// The process outlives the call that happens to start it.
		batch, err := r.start(context.WithoutCancel(ctx), "cat-file", "--batch")
		if err != nil {
			return nil, err
		}
		b.batch = batch
	}
	batch := b.batch
	disarm := context.AfterFunc(ctx, batch.kill)
	content, err := readBlob(batch, id)
	if killed := !disarm(); killed || err != nil {
		// Its output may be half read, so the next call starts another.
		b.batch = nil
		batch.stop()
		return nil, fmt.Errorf("reading blob %s: %w", id, failure(ctx, batch.cmd, errors.Join(err, ctx.Err())))
	}
	return content, nil
}

// Close ends the process that [Repo.Blob] started, if any.
func (r *Repo) Close() error {
	b := &r.blobs
	b.turn <- struct{}{}
	defer func() { <-b.turn }()
	if b.batch != nil {
		b.batch.stop()
	}
	b.batch, b.closed = nil, true
	return nil
}

type blobReader struct {
	turn   chan struct{} // a lock that a cancelled caller can stop waiting for
	batch  *process
	closed bool
}

func readBlob(batch *process, id string) ([]byte, error) {
	if _, err := fmt.Fprintln(batch.in, id); err != nil {
		return nil, err
	}
	header, err := batch.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, ok := parseBlobHeader(header)
	if !ok {
		return nil, errors.New("the repository has no such blob")
	}
	content := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(batch.out, content)
	return content[:size], err
}

// parseBlobHeader reads the line with which cat-file answers a name.
func parseBlobHeader(line string) (size int64, ok bool) {
	_, digits, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " blob ")
	size, err := strconv.ParseInt(digits, 10, 64)
	return size, err == nil
}
