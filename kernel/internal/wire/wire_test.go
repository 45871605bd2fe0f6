package wire

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

func frames(k key, parts ...string) [][]byte {
	var signed [][]byte
	for _, part := range parts {
		signed = append(signed, []byte(part))
	}
	return slices.Concat([][]byte{[]byte("client"), delimiter, k.sign(signed[:4])}, signed)
}

func TestSignatureIsHMACSHA256(t *testing.T) {
	// Test case 2 of RFC 4231.
	got := key("Jefe").sign([][]byte{[]byte("what do ya want "), []byte("for nothing?")})
	if want := "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"; string(got) != want {
		t.Errorf("signature %s, want %s", got, want)
	}
}

func TestReplyKeepsRouteAndWholeParentHeader(t *testing.T) {
	const header = `{"msg_id":"1","msg_type":"a_request","subshell_id":null}`
	k := key("secret")
	request, err := k.decode(frames(k, header, "{}", "{}", "{}", "\x00buffer"))
	if err != nil {
		t.Fatal(err)
	}
	if len(request.Buffers) != 1 || string(request.Buffers[0]) != "\x00buffer" {
		t.Errorf("buffers %q", request.Buffers)
	}
	sent, err := k.encode(request.Reply("a_reply", Fields{}))
	if err != nil {
		t.Fatal(err)
	}
	if string(sent[0]) != "client" || string(sent[4]) != header {
		t.Errorf("sent %q", sent)
	}
	if _, err := key("other").decode(sent); err == nil {
		t.Error("another key accepts the reply")
	}
}

// Whatever is accepted can be passed on.
func FuzzDecode(f *testing.F) {
	f.Add(`{"msg_id":"1","msg_type":"status"}`, "{}", "{}", `{"a":1}`)
	f.Add(`{"msg_id":1}`, "null", "[]", "")
	k := key("secret")
	f.Fuzz(func(t *testing.T, header, parent, metadata, content string) {
		m, err := k.decode(frames(k, header, parent, metadata, content))
		if err != nil {
			return
		}
		sent, err := k.encode(m)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := k.decode(sent); err != nil || again.Header.ID != m.Header.ID {
			t.Fatalf("passed on as %q: %v", sent, err)
		}
	})
}

func TestReadConnectionRefuses(t *testing.T) {
	for want, text := range map[string]string{
		"transport": `{"transport": "udp"}`,
		"scheme":    `{"transport": "tcp", "key": "k", "signature_scheme": "hmac-md5"}`,
		"JSON":      `{`,
	} {
		path := filepath.Join(t.TempDir(), "kernel.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadConnection(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one about %s", text, err, want)
		}
	}
}

func TestAStalledSubscriberHoldsUpNoOther(t *testing.T) {
	publisher, err := Connection{Transport: "tcp", IP: "127.0.0.1"}.Publish()
	if err != nil {
		t.Fatal(err)
	}
	defer publisher.Close()
	subscribe := func() *zmq4.Conn {
		conn, err := net.Dial("tcp", publisher.listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(2 * time.Minute))
		subscriber, err := zmq4.Open(conn, null.Security(), zmq4.Sub, nil, false, nil)
		if err != nil {
			t.Fatal(err)
		}
		return subscriber
	}
	subscribe() // and never read
	reader := subscribe()

	text := strings.Repeat("x", 1<<20) // in all, far more than a socket buffers
	for i := range 32 {
		publisher.Send(New("stream", Fields{"i": i, "text": text}))
	}
	for i := range 32 {
		got, err := reader.RecvMsg()
		if err != nil {
			t.Fatal(err)
		}
		if want, _ := json.Marshal(Fields{"i": i, "text": text}); !bytes.Equal(got.Frames[6], want) {
			t.Fatalf("message %d is %.20s", i, got.Frames[6])
		}
	}
}
