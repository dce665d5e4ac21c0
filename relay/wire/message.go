package wire

import (
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/template/mask"
)

// A Message is one line. One from a Reader is good until the Reader moves on.
type Message struct {
	src    *source
	serial int32
}

// Kept is a message that owns its bytes, and so lasts.
type Kept struct{ src *source }

// Parse reads a line that no Reader holds.
func Parse(line string) Message { return new(source).parse(line) }

func (m Message) source() *source {
	if m.src.serial != m.serial {
		panic("wire: a message was used after its Reader had moved on; Keep it")
	}
	return m.src
}

// Keep returns the message with bytes of its own.
func (m Message) Keep() Kept {
	if m.source().reader == nil {
		return Kept{m.src}
	}
	kept := &source{envelope: m.src.envelope, index: m.src.index, ends: m.src.ends}
	kept.text = strings.Clone(kept.text)
	return Kept{kept}
}

// Message returns the message that was kept.
func (k Kept) Message() Message { return Message{src: k.src} }

// Fault says why the line is no message, or is nil. The rest is then a guess, and may be missing.
func (m Message) Fault() *jsonrpc2.Error { return m.source().fault }

// Doubtful reports whether the message was picked out of other text, which may only have quoted it.
func (m Message) Doubtful() bool { return m.source().doubtful }

// Garbled reports whether the message is an error of ours, in place of a reply that could not be read.
func (m Message) Garbled() bool { return m.source().garbled }

// Method is "" in a reply.
func (m Message) Method() string { return m.source().methodName }

// ID is "" in a notification, and if it is neither a string nor a number.
func (m Message) ID() ID { return Value{m, m.source().id}.ID() }

// Params returns that member.
func (m Message) Params() Value { return Value{m, m.source().params} }

// Result returns that member.
func (m Message) Result() Value { return Value{m, m.source().result} }

// Error returns that member.
func (m Message) Error() Value { return Value{m, m.source().error} }

// Size is the length of the line.
func (m Message) Size() int { return len(m.source().text) }

// Contains reports whether text is part of the line.
func (m Message) Contains(text string) bool { return strings.Contains(m.source().text, text) }

// Line returns a copy of the line.
func (m Message) Line() string { return strings.Clone(m.source().text) }

// WithID returns the edits that give a request or reply this id.
func (m Message) WithID(id ID) []Edit {
	if own := (Value{m, m.source().id}); !own.Is(JSON(id)) {
		return []Edit{own.Replace(JSON(id))}
	}
	return nil
}

// Edited returns the message with edits that don't overlap.
func (m Message) Edited(edits ...Edit) Message {
	if len(edits) == 0 {
		return m
	}
	edited := Parse(splice(m.source().text, 0, edits))
	edited.src.doubtful, edited.src.garbled = m.src.doubtful, m.src.garbled
	return edited
}

// Masked returns the message with labels in place of the secrets that mask.Set.Find finds.
func (m Message) Masked(secrets *mask.Set, short bool) Message {
	var edits []Edit
	src := m.source()
	for _, at := range [...]span{src.params, src.result, src.error} {
		if at == (span{}) {
			continue
		}
		for _, match := range secrets.Find(src.slice(at), short) {
			edits = append(edits, Edit{spanOf(int(at.start)+match.Start, int(at.start)+match.End), match.Label})
		}
	}
	return m.Edited(edits...)
}
