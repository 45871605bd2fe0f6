package wire

import (
	"crypto/rand"
	"errors"
	"log"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	backlog       = 1 << 16                // messages that a peer may fall behind
	linger        = 200 * time.Millisecond // for the last messages to leave
	handshakeTime = 30 * time.Second       // as in libzmq
	acceptPause   = 100 * time.Millisecond // after running out of file descriptors
)

// A server is a kernel's side of a channel, on which no peer can hold up another.
//
// zmq4's own sockets shake hands with one peer at a time, and write to them in
// turn, so a client that stays silent or stops reading would block the rest.
// Here each has its goroutines and its queue, and only one that overflows the
// queue loses messages.
type server struct {
	listener net.Listener
	kind     zmq4.SocketType
	receive  func(identity []byte, frames [][]byte)

	mu     sync.Mutex
	peers  map[*peer]bool // nil once closed
	served sync.WaitGroup
}

type peer struct {
	conn     net.Conn
	queue    chan [][]byte
	identity string // empty until the handshake is over
}

func (c Connection) serve(port int, kind zmq4.SocketType, receive func(identity []byte, frames [][]byte)) (*server, error) {
	listener, err := net.Listen(c.address(port))
	if err != nil {
		return nil, err
	}
	s := &server{listener: listener, kind: kind, receive: receive, peers: map[*peer]bool{}}
	go s.accept()
	return s, nil
}

func (s *server) accept() {
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			log.Print(err)
			time.Sleep(acceptPause)
			continue
		}
		_ = conn.SetDeadline(time.Now().Add(handshakeTime))
		s.mu.Lock()
		if s.peers == nil {
			_ = conn.Close()
		} else {
			p := &peer{conn: conn, queue: make(chan [][]byte, backlog)}
			s.peers[p] = true
			s.served.Go(func() { s.write(p) })
		}
		s.mu.Unlock()
	}
}

// write shakes hands with a peer, and then empties its queue until either side closes.
func (s *server) write(p *peer) {
	defer func() {
		s.drop(p)
		_ = p.conn.Close()
	}()
	zmtp, err := zmq4.Open(p.conn, null.Security(), s.kind, nil, true, nil)
	if err != nil {
		return
	}
	s.admit(p, zmtp.Peer.Meta["Identity"])
	go s.read(p, zmtp)
	for frames := range p.queue {
		if zmtp.SendMsg(zmq4.NewMsgFrom(frames...)) != nil {
			return
		}
	}
}

func (s *server) read(p *peer, zmtp *zmq4.Conn) {
	defer s.drop(p)
	for {
		m, err := zmtp.RecvMsg()
		if err != nil {
			return
		}
		if m.Type == zmq4.UsrMsg {
			s.receive([]byte(p.identity), m.Frames)
		}
	}
}

func (s *server) admit(p *peer, identity string) {
	if identity == "" {
		identity = rand.Text()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p.identity = identity
	if s.peers[p] {
		_ = p.conn.SetDeadline(time.Time{})
	}
}

func (s *server) drop(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.peers[p] {
		delete(s.peers, p)
		close(p.queue)
	}
}

// send queues frames for the peers with an identity or, given nil, for all. It never waits for one.
func (s *server) send(identity []byte, frames [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for p := range s.peers {
		if identity == nil || p.identity == string(identity) {
			select {
			case p.queue <- frames:
			default:
			}
		}
	}
}

// Close gives the queues a moment to empty, and closes the channel.
func (s *server) Close() {
	_ = s.listener.Close()
	s.mu.Lock()
	for p := range s.peers {
		_ = p.conn.SetDeadline(time.Now().Add(linger))
		close(p.queue)
	}
	s.peers = nil
	s.mu.Unlock()
	s.served.Wait()
}
