package testcluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// choosePorts picks free ports below the kernel's ephemeral range, where no
// outgoing connection can take one before its server binds it, or during a restart.
func choosePorts(ports ...*int) error {
	const first, count = 20000, 12000
	for _, offset := range rand.Perm(count) {
		listener, err := net.Listen("tcp", address(first+offset))
		if err != nil {
			continue
		}
		*ports[0], ports = first+offset, ports[1:]
		if err := listener.Close(); err != nil || len(ports) == 0 {
			return err
		}
	}
	return errors.New("no free port on " + loopback)
}

func dial(ctx context.Context, port int) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address(port))
	if err != nil {
		return err
	}
	return connection.Close()
}

func address(port int) string {
	return net.JoinHostPort(loopback, strconv.Itoa(port))
}
