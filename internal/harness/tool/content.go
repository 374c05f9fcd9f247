package tool

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"skillrun/internal/text/lazy"
	"skillrun/internal/text/plaintext"
)

const (
	blockSize  = 4 << 20  // a larger file is read in pieces, and not cached
	cacheSize  = 32 << 20 // bytes
	cacheEntry = 200      // about what one costs besides its content
)

// A version identifies one content of a file. A file with the zero version is not cached.
type version struct {
	root, name    string
	size, changed int64
}

// A cache holds the contents of files. When full it drops some at random, which unlike dropping the oldest
// still helps a repeated search of more than fits.
type cache struct {
	mu    sync.Mutex
	items map[version]*cached
	size  int64
}

type cached struct {
	lazy.Value[[]byte]
	cost int64
}

// item returns the place for a file's content, and makes room for it if it is new.
func (c *cache) item(e entry) *cached {
	if e.version == (version{}) {
		return new(cached)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if item := c.items[e.version]; item != nil {
		return item
	}
	item := &cached{cost: e.size + cacheEntry}
	c.size += item.cost
	for old, dropped := range c.items {
		if c.size <= cacheSize {
			break
		}
		c.size -= dropped.cost
		delete(c.items, old)
	}
	c.items[e.version] = item
	return item
}

var errBinary = errors.New("it is binary")

// blocks calls each with the pieces of a text file, without its byte order mark, until each returns false. A piece
// ends with a line, unless that is longer than blockSize. It is valid during the call only, and must not be changed.
func (w *Workspace) blocks(ctx context.Context, source file, each func(block []byte) bool) error {
	if source.size > blockSize {
		return stream(ctx, source, each)
	}
	content, err := w.contents.item(source.entry).Try(func() ([]byte, error) { return load(ctx, source) })
	if err != nil {
		return err
	}
	if isBinary(content) {
		return errBinary
	}
	each(content)
	return nil
}

// stream reads a large file.
func stream(ctx context.Context, source file, each func(block []byte) bool) error {
	f, err := source.tree.open(ctx, source.entry)
	if err != nil {
		return err
	}
	defer f.Close()
	// The limit keeps a file that is still being written from being read for ever.
	raw := bufio.NewReaderSize(io.LimitReader(f, source.size), 64<<10)
	if start, err := raw.Peek(raw.Size()); err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if isBinary(start) {
		return errBinary
	}
	r := bufio.NewReaderSize(plaintext.NewReader(raw), blockSize)
	for ctx.Err() == nil {
		block, err := r.Peek(blockSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if end := bytes.LastIndexByte(block, '\n') + 1; err == nil && end > 0 {
			block = block[:end]
		}
		if !each(block) || err != nil {
			return nil
		}
		_, _ = r.Discard(len(block))
	}
	return ctx.Err()
}

// buffers hold files until they are decoded, which copies them. Reusing them halves what a search allocates.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// load returns the text of a small file. For a binary one it returns a single NUL, which costs the cache little.
func load(ctx context.Context, source file) ([]byte, error) {
	r, err := source.tree.open(ctx, source.entry)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	raw := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(raw)
	raw.Reset()
	if _, err := raw.ReadFrom(io.LimitReader(r, source.size)); err != nil {
		return nil, err
	}
	content, exact := plaintext.DecodeExact(raw.Bytes())
	if !exact || isBinary(content) {
		return []byte{0}, nil
	}
	return content, nil
}

// isBinary looks for a NUL near the start, as git does. A few stray ones in text do not count, as they do not in a review.
func isBinary(content []byte) bool {
	start := content[:min(len(content), 8000)]
	return bytes.IndexByte(start, 0) >= 0 && (len(start) < 8 || plaintext.CountControls(start) > 1+len(start)/20)
}

// chomp returns a line without its ending, and whether it had one.
func chomp(line []byte) (text []byte, ended bool) {
	text, ended = bytes.CutSuffix(line, []byte("\n"))
	if ended {
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	return text, ended
}
