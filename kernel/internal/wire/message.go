// Package wire carries signed Jupyter messages over ZeroMQ. It knows their
// form and nothing of their meaning.
//
// See https://jupyter-client.readthedocs.io/en/stable/messaging.html.
package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log"
	"slices"
	"time"
)

// Version is the version of the messaging protocol.
const Version = "5.3"

// session marks the messages of this process. JupyterLab takes a change of
// session for a restart, so all that a client receives must bear this one.
var session = rand.Text()

var delimiter = []byte("<IDS|MSG>")

// Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`

	raw json.RawMessage // as received, with the fields that we do not know
}

// Local reports whether this process made the header.
func (h Header) Local() bool { return h.Session == session }

func (h Header) encode() any {
	switch {
	case h.raw != nil:
		return h.raw
	case h.ID == "":
		return struct{}{}
	}
	return h
}

// Message is one Jupyter message.
type Message struct {
	Route    [][]byte // the ZeroMQ identities that lead to the client
	Header   Header
	Parent   Header
	Metadata map[string]json.RawMessage
	Content  any // a json.RawMessage, if the message was received
	Buffers  [][]byte
}

// Fields is the content of a message that is built in place.
type Fields = map[string]any

// New returns a message that answers no other.
func New(msgType string, content any) Message {
	return Message{
		Header: Header{
			ID: rand.Text(), Type: msgType, Session: session, Username: "kernel",
			Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version: Version,
		},
		Content: content,
	}
}

// Reply returns a message caused by m and routed to m's sender.
func (m Message) Reply(msgType string, content any) Message {
	reply := New(msgType, content)
	reply.Route, reply.Parent = m.Route, m.Header
	return reply
}

// Adopted returns m as if this process had sent it.
func (m Message) Adopted() Message {
	m.Header = New(m.Header.Type, nil).Header
	return m
}

// Decode reads the content of a received message into v.
func (m Message) Decode(v any) error {
	raw, _ := m.Content.(json.RawMessage)
	if err := json.Unmarshal(raw, v); err != nil {
		return fmt.Errorf("malformed %s: %w", m.Header.Type, err)
	}
	return nil
}

// key signs and verifies messages. The protocol turns signing off with an empty key.
type key []byte

func (k key) sign(parts [][]byte) []byte {
	if len(k) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, k)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (k key) encode(m Message) ([][]byte, error) {
	if m.Metadata == nil {
		m.Metadata = map[string]json.RawMessage{}
	}
	var parts [][]byte
	for _, v := range []any{m.Header.encode(), m.Parent.encode(), m.Metadata, m.Content} {
		part, err := json.Marshal(v)
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", m.Header.Type, err)
		}
		parts = append(parts, part)
	}
	return slices.Concat(m.Route, [][]byte{delimiter, k.sign(parts)}, parts, m.Buffers), nil
}

func (k key) decode(frames [][]byte) (Message, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	if at < 0 || len(frames) < at+6 {
		return Message{}, errors.New("frames are missing")
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	if !hmac.Equal(signature, k.sign(parts)) {
		return Message{}, errors.New("bad signature")
	}
	m := Message{Route: frames[:at], Content: json.RawMessage(parts[3]), Buffers: frames[at+6:]}
	for i, object := range []any{&m.Header, &m.Parent, &m.Metadata, &struct{}{}} {
		if err := json.Unmarshal(parts[i], object); err != nil {
			return Message{}, err
		}
	}
	if m.Header.ID == "" || m.Header.Type == "" {
		return Message{}, errors.New("the header lacks msg_id or msg_type")
	}
	m.Header.raw, m.Parent.raw = parts[0], parts[1]
	return m, nil
}

// messages decodes what next returns, until it reports that nothing more will come.
func (k key) messages(next func() (frames [][]byte, ok bool)) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for frames, ok := next(); ok; frames, ok = next() {
			m, err := k.decode(frames)
			if err != nil {
				log.Printf("ignoring a message: %v", err)
			} else if !yield(m) {
				return
			}
		}
	}
}
