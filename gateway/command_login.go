package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/login"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/system/background"
)

// logIn is the login command.
func logIn(ctx context.Context, c options, env serve.Env, process serve.Process) error {
	if len(process.Args) != 1 {
		return errors.New("login takes the name of one server in the file")
	}
	file, err := c.readFile(env)
	if err != nil {
		return err
	}
	spec, ok := file.Server(process.Args[0])
	if !ok {
		return fmt.Errorf("the file has no server named %q", process.Args[0])
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(spec.OAuth.CallbackPort))
	if err != nil {
		return err
	}
	var callbacks login.Callbacks
	page := &http.Server{Handler: &callbacks, ReadHeaderTimeout: 10 * time.Second}
	background.Go(func() { _ = page.Serve(listener) }) // it ends with Shutdown
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = page.Shutdown(ctx) // which lets the browser get its answer first
	}()
	store := c.openStore(env)
	defer store.Close()
	err = callbacks.Run(ctx, login.New(store, env.Secrets), spec, "http://"+listener.Addr().String()+callbackPath, func(address string) {
		fmt.Fprintf(process.Stdout, "Open this in a browser:\n\n%s\n\n", address)
		fmt.Fprintln(process.Stdout, "On another machine the last page will not load. Paste its address here.")
		background.Go(func() { takePasted(process, &callbacks) })
	})
	if err == nil {
		fmt.Fprintf(process.Stdout, "Signed in to %s. A running gateway connects within 30 seconds.\n", spec.Name)
	}
	return err
}

func takePasted(process serve.Process, callbacks *login.Callbacks) {
	for lines := bufio.NewScanner(process.Stdin); lines.Scan(); {
		address, err := url.Parse(strings.TrimSpace(lines.Text()))
		if err != nil || address.Query().Get("state") == "" {
			fmt.Fprintln(process.Stdout, "That is not the address of the last page; it has a state= in it.")
		} else if err := callbacks.Return(address.Query()); err != nil {
			fmt.Fprintln(process.Stdout, err)
		}
	}
}
