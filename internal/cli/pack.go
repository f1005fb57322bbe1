package cli

import (
	"cmp"
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/archive"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/output"
)

func (a *app) packCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack DIR DST",
		Short: "Put small files into one SequenceFile",
		Long: `Write every file below DIR, hidden ones too, as a record of its relative name (Text)
and its bytes (BytesWritable), in the order of their names. DIR may also be a tar
file, or - for one on stdin. DST is as for convert.`,
		Example: `  hfmt pack photos/ photos.seq
  hfmt pack mail.tar.gz hdfs:///archive/mail.seq --codec zstd`,
		Args: arguments(2, 2),
	}
	follow := cmd.Flags().Bool("follow-links", false, "also pack what symbolic links outside DIR lead to")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		return a.pack(ctx, args[0], args[1], *follow)
	}, writeFlags, runFlags)
}

func (a *app) pack(ctx context.Context, path, dst string, followLinks bool) error {
	opts := a.spec.Write
	opts.Jobs, opts.Limits = a.spec.Running.Jobs, a.spec.Running.Limits
	if _, err := opts.Resolve(dst); err != nil {
		return err
	}
	opts.Format = cmp.Or(opts.Format, format.SequenceFile.Name)
	if err := a.refuseBinaryOnTerminal(dst, opts); err != nil {
		return err
	}
	src, inputs, err := archive.Pack(ctx, a.store(), path, archive.PackOptions{
		Output: dst, Limits: opts.Limits, FollowLinks: followLinks, Lossy: opts.Lossy,
		LeftOut: func(name, why string) { a.say("%s: left out: %s", name, why) },
	})
	if err != nil {
		return err
	}
	out, err := output.Begin(ctx, a.store(), dst, opts, inputs)
	if err != nil {
		return err
	}
	defer out.Abort()
	return out.Save(ctx, src)
}

func (a *app) unpackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unpack PATH... DIR",
		Short: "Write each record as a file",
		Long: `Write each record's value to the file below DIR that its key names. A name that could
lead outside DIR, by .., an absolute path or a symbolic link, is refused, and then
nothing is written. A local DIR may exist already.`,
		Example: `  hfmt unpack photos.seq photos
  hfmt unpack mail.seq . --where 'key endsWith ".eml"'`,
		Args: arguments(2, math.MaxInt),
	}
	cmd.Flags().BoolVar(&a.spec.Write.Overwrite, "overwrite", false, "replace files of the same names")
	return a.command(cmd, a.unpack, readFlags, transformFlags, runFlags)
}

func (a *app) unpack(ctx context.Context, args []string) error {
	last := len(args) - 1
	j, src, err := a.records(ctx, args[:last])
	if err != nil {
		return err
	}
	return archive.Unpack(ctx, a.store(), src, args[last], archive.UnpackOptions{Overwrite: j.Write.Overwrite, Jobs: j.Running.Jobs})
}
