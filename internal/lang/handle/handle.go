// Package handle lets a public type stand for an internal value without showing its members.
//
// The public type embeds a [To] under an unexported name. Only this module can then [Wrap] a value in it or [Unwrap] it.
package handle

// To points to the value that the type which embeds it stands for.
type To[T any] struct{ value *T }

func (h *To[T]) target() **T { return &h.value }

type holder[H, T any] interface {
	*H
	target() **T
}

// Wrap returns an H that stands for value, or nil for nil. Its other fields are empty.
func Wrap[H, T any, P holder[H, T]](value *T) *H {
	if value == nil {
		return nil
	}
	h := new(H)
	*P(h).target() = value
	return h
}

// Unwrap returns the value that h stands for, or nil for nil.
func Unwrap[H, T any, P holder[H, T]](h P) *T {
	if h == nil {
		return nil
	}
	return *h.target()
}
