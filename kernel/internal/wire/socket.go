package wire

import (
	"context"
	"iter"
	"log"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Socket sends and receives messages. It is safe for concurrent use.
type Socket struct {
	zmq zmq4.Socket
	key key
}

// Listen opens a kernel's side of a channel.
func (c Connection) Listen(port int) (*Socket, error) {
	s := &Socket{zmq4.NewRouter(context.Background()), key(c.Key)}
	return s, s.zmq.Listen(c.endpoint(port))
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
	if s.zmq.Type() != zmq4.Router {
		m.Route = nil
	}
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
	return func(yield func(Message) bool) {
		for {
			received, err := s.zmq.Recv()
			if err != nil {
				return
			}
			m, err := s.key.decode(received.Frames)
			if err != nil {
				log.Printf("ignoring a message: %v", err)
			} else if !yield(m) {
				return
			}
		}
	}
}

// Echo sends back whatever arrives until the socket closes: the heartbeat.
func (s *Socket) Echo() {
	for {
		ping, err := s.zmq.Recv()
		if err != nil {
			return
		}
		_ = s.zmq.Send(ping) // a client that has gone needs no answer
	}
}

// Close closes the socket.
func (s *Socket) Close() { _ = s.zmq.Close() }
