# Static archives for a release: see docs/releasing.md.
version: 2
project_name: hfmt

before:
  hooks:
    - go run ./internal/release -version v{{ .Version }} -time {{ .CommitTimestamp }} .generated

builds:
  - main: ./cmd/hfmt
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # With the "v", as 'go install' reports it: a cluster's workers must have the same version.
    ldflags: ["-s -w -X github.com/hfmt/hfmt/internal/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "hfmt_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - docs/*
      - testdata/fruit.seq
      - src: .generated/*.txt
        strip_parent: true
      - src: .generated/completions/*
        dst: completions
      - src: .generated/man/*
        dst: man/man1

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  github: {owner: hfmt, name: hfmt}
  draft: true
