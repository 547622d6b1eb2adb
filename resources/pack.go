package resources

import (
	"context"

	"ssg/reconcile"
	"ssg/resources/internal/declare"
	"ssg/resources/internal/site"
)

type (
	// PackRequest is what ssg pack was asked for.
	PackRequest = declare.PackRequest
	// PackStatus is a declared pack, and how its copy is.
	PackStatus = declare.PackStatus
)

// AddPack declares the goals of ssg pack add.
func (m Machine) AddPack(ctx context.Context, request PackRequest) reconcile.Declare {
	return declare.AddPack(ctx, site.Machine(m), request)
}

// UpdatePacks declares the goals of ssg pack update.
func (m Machine) UpdatePacks(ctx context.Context, request PackRequest) reconcile.Declare {
	return declare.UpdatePacks(ctx, site.Machine(m), request)
}

// RemovePack declares the goals of ssg pack remove.
func (m Machine) RemovePack(ctx context.Context, request PackRequest) reconcile.Declare {
	return declare.RemovePack(ctx, site.Machine(m), request)
}

// Packs lists the packs of every level. It reaches no source.
func (m Machine) Packs() ([]PackStatus, error) { return declare.Packs(site.Machine(m)) }
