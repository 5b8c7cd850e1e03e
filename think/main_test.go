package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestMain(m *testing.M)      { servetest.Main(m, server()) }
func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }
func TestScenarios(t *testing.T) { servetest.Scenarios(t) }
