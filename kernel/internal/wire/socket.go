package wire

import (
	"context"
	"iter"
	"log"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Socket is a client's side of a channel. It is safe for concurrent use.
type Socket struct {
	zmq zmq4.Socket
	key key
}

// A kernel that has just been started is tried until it listens or the context ends.
var patient = []zmq4.Option{zmq4.WithDialerRetry(5 * time.Millisecond), zmq4.WithDialerMaxRetries(-1)}

// Dial opens a client's side of a channel, until ctx ends. All such sockets
// share one identity, by which a kernel pairs the stdin channel with the shell.
func (c Connection) Dial(ctx context.Context, port int) (*Socket, error) {
	options := append([]zmq4.Option{zmq4.WithID(zmq4.SocketIdentity(session))}, patient...)
	return c.dial(ctx, zmq4.NewDealer(ctx, options...), port)
}

// Subscribe opens a client's side of the IOPub channel, until ctx ends.
func (c Connection) Subscribe(ctx context.Context) (*Socket, error) {
	sub := zmq4.NewSub(ctx, patient...)
	if err := sub.SetOption(zmq4.OptionSubscribe, ""); err != nil {
		return nil, err
	}
	return c.dial(ctx, sub, c.IOPub)
}

func (c Connection) dial(ctx context.Context, zmq zmq4.Socket, port int) (*Socket, error) {
	s := &Socket{zmq, key(c.Key)}
	err := zmq.Dial(c.endpoint(port))
	context.AfterFunc(ctx, s.Close)
	return s, err
}

// Send sends a message. A failure is only logged: it means that the peer has
// gone, which the protocol leaves to be noticed in other ways.
func (s *Socket) Send(m Message) {
	m.Route = nil
	frames, err := s.key.encode(m)
	if err == nil {
		err = s.zmq.SendMulti(zmq4.NewMsgFrom(frames...))
	}
	if err != nil {
		log.Printf("sending %s: %v", m.Header.Type, err)
	}
}

// Messages yields what arrives until the socket closes, leaving out all that
// is malformed or wrongly signed.
func (s *Socket) Messages() iter.Seq[Message] {
	return s.key.messages(func() ([][]byte, bool) {
		received, err := s.zmq.Recv()
		return received.Frames, err == nil
	})
}

// Close closes the socket.
func (s *Socket) Close() { _ = s.zmq.Close() }
