// Package manual tests the README and the guides: it validates and runs their examples with the real CLIs,
// follows their links, and compares the troubleshooting guide with the code.
package manual
