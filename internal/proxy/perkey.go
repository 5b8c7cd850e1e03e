package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	defaultIdleTimeout = 10 * time.Minute
	// defaultKey is ${key:name} where nobody signs in.
	defaultKey = "default"
)

var keyVariable = regexp.MustCompile(`\$\{key:(\w+)(:-[^}]*)?\}`)

// For returns the server that takes a caller's requests: s itself or, if it runs once per key, the caller's instance, which it starts.
func (s *Server) For(caller string) (*Server, error) {
	if !s.PerKey || s.Disabled {
		return s, nil
	}
	spec, err := s.specFor(caller)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	instance := s.instances[caller]
	if instance == nil {
		instance = newServer(spec, s.pool)
		instance.template = s
		instance.neverSeen = s.neverSeen
		instance.log = s.log
		instance.life, instance.stop = context.WithCancel(s.life)
		instance.start()
		s.instances[caller] = instance
	}
	instance.touch()
	return instance, nil
}

// Instance returns the caller's instance if it has one now, and otherwise s.
func (s *Server) Instance(caller string) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.instances[caller], s)
}

// specFor puts a key's name and variables into the entry.
func (s *Server) specFor(caller string) (spec Spec, err error) {
	var variables map[string]string
	if lookUp := s.pool.options.Variables; lookUp != nil {
		var known bool
		variables, known = lookUp(caller)
		if !known {
			return spec, fmt.Errorf("the key %s is gone", caller)
		}
	}
	name := cmp.Or(caller, defaultKey)
	expand := func(text string) string {
		return keyVariable.ReplaceAllStringFunc(text, func(reference string) string {
			parts := keyVariable.FindStringSubmatch(reference)
			value, ok := variables[parts[1]]
			switch {
			case parts[1] == "name":
				return name
			case !ok && parts[2] == "":
				err = errors.Join(err, fmt.Errorf("the server %s needs %s in the env of the key %s", s.Name, parts[1], name))
			case !ok:
				return strings.TrimPrefix(parts[2], ":-")
			}
			return value
		})
	}
	spec = s.Spec
	spec.PerKey = false
	spec.Args = nil
	for _, arg := range s.Args {
		spec.Args = append(spec.Args, expand(arg))
	}
	spec.Env, spec.Headers = maps.Clone(s.Env), maps.Clone(s.Headers)
	for _, pairs := range []map[string]string{spec.Env, spec.Headers} {
		for name, value := range pairs {
			pairs[name] = expand(value)
		}
	}
	spec.secrets = spec.ownSecrets()
	return spec, err
}

func (s Spec) usesKeyVariables() bool {
	texts := slices.Concat(s.Args, slices.Collect(maps.Values(s.Env)), slices.Collect(maps.Values(s.Headers)))
	return slices.ContainsFunc(texts, keyVariable.MatchString)
}

// stopIdleInstances runs until ctx ends. It also stops the instance of a key that is gone, or whose variables have changed.
func (s *Server) stopIdleInstances(ctx context.Context) {
	for tick := time.Tick(time.Second); ctx.Err() == nil; {
		select {
		case <-tick:
		case <-ctx.Done():
		}
		s.mu.Lock()
		instances := maps.Clone(s.instances)
		s.mu.Unlock()
		for caller, instance := range instances {
			spec, err := s.specFor(caller)
			s.mu.Lock()
			if err != nil || !sameConnection(spec, instance.Spec) || instance.idleFor() > cmp.Or(s.IdleTimeout, defaultIdleTimeout) {
				delete(s.instances, caller)
				instance.stop()
			}
			s.mu.Unlock()
		}
	}
}

func (s *Server) touch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastUse = time.Now()
}

// idleFor is how long no request has been in progress, on the server or on any of its instances.
func (s *Server) idleFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.exchanges) > 0 {
		return 0
	}
	idle := time.Since(s.lastUse)
	for _, instance := range s.instances {
		idle = min(idle, instance.idleFor())
	}
	return idle
}
