package bench

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// stateFile is where the CLI keeps a local state, and serveState a remote one.
const stateFile = "terraform.tfstate"

// distantKubeconfig returns one that reaches the shared cluster with that much more round trip.
func distantKubeconfig(b *testing.B, roundTrip time.Duration) string {
	shared := testcluster.Shared(b)
	server, err := url.Parse(shared.Config.Host)
	require.NoError(b, err)
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	require.NoError(b, err)
	b.Cleanup(func() { listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go relay(b, near, server.Host, roundTrip)
		}
	}()

	config, err := clientcmd.LoadFromFile(shared.Kubeconfig)
	require.NoError(b, err)
	for _, cluster := range config.Clusters {
		cluster.Server, cluster.TLSServerName = "https://"+listener.Addr().String(), server.Hostname()
	}
	file := filepath.Join(b.TempDir(), "kubeconfig")
	require.NoError(b, clientcmd.WriteToFile(*config, file))
	return file
}

// relay works below TLS, so that handshakes cost their round trips too. TCP's own is the first.
func relay(b *testing.B, near net.Conn, address string, roundTrip time.Duration) {
	time.Sleep(roundTrip)
	far, err := new(net.Dialer).DialContext(b.Context(), "tcp", address)
	if err != nil {
		near.Close()
		return
	}
	go copyLate(far, near, roundTrip/2)
	copyLate(near, far, roundTrip/2)
}

// copyLate passes each piece on when it is due, and meanwhile reads the next.
func copyLate(to io.WriteCloser, from io.Reader, delay time.Duration) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 4096)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			pieces <- piece{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
		}
	}()
	defer to.Close()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		// If this end has gone, the other one learns of it from the opposite copy.
		_, _ = to.Write(p.data)
	}
}

// serveState returns the address of an http backend that keeps the state in file.
func serveState(b *testing.B, file string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.ServeFile(w, r, file)
			return
		}
		state, err := io.ReadAll(r.Body)
		if err == nil {
			err = os.WriteFile(file, state, 0o600)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
	b.Cleanup(server.Close)
	return server.URL
}
