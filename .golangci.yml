version: "2"

run:
  build-tags: [e2e, man]

linters:
  default: standard
  enable: [depguard]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point one way:
    #   cmd -> resources -> reconcile -> plan     resources -> native, engine, hook/clients
    #   cmd -> hook -> engine
    # Each rule lists the packages of this module that a directory may import. Tests may import any.
    depguard:
      rules:
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**", "!${base-path}/internal/undo/**", "!$test"]
          allow: [ssg/internal/]
          deny: [{pkg: ssg/, desc: "internal is below everything else"}]
        undo:
          list-mode: lax
          files: ["${base-path}/internal/undo/*.go", "!$test"]
          allow: [ssg/internal/, ssg/plan]
          deny: [{pkg: ssg/, desc: "planning an undo only reads, so that the gate's dashboard may do it"}]
        restore:
          list-mode: lax
          files: ["${base-path}/internal/undo/restore/**", "!$test"]
          allow: [ssg/internal/, ssg/reconcile]
          deny: [{pkg: ssg/, desc: "restore joins a plan to the reconciler"}]
        plan:
          list-mode: lax
          files: ["${base-path}/plan/**", "!$test"]
          allow: [ssg/internal/display]
          deny:
            - {pkg: ssg/, desc: "plan is plain data"}
            - {pkg: os, desc: "plan does no I/O"}
        reconcile:
          list-mode: lax
          files: ["${base-path}/reconcile/**", "!$test"]
          allow: [ssg/internal/, ssg/plan, ssg/reconcile]
          deny: [{pkg: ssg/, desc: "reconcile knows plans, not resources or the gate"}]
        resources:
          list-mode: lax
          files: ["${base-path}/resources/**", "!$test"]
          allow: [ssg/internal/, ssg/plan, ssg/reconcile, ssg/resources, ssg/native, ssg/engine, ssg/hook/clients]
          deny: [{pkg: ssg/, desc: "of the gate, resources use only the client tables"}]
        engine:
          list-mode: lax
          files: ["${base-path}/engine/**", "!$test"]
          allow: [ssg/internal/, ssg/engine]
          deny: [{pkg: ssg/, desc: "the engine knows no client and no installer"}]
        hook:
          list-mode: lax
          files: ["${base-path}/hook/**", "!$test"]
          allow: [ssg/internal/, ssg/engine, ssg/hook]
          deny:
            - {pkg: ssg/, desc: "the gate does not depend on the reconciler"}
            - {pkg: ssg/internal/undo/restore, desc: "it uses the reconciler; let cmd hand it in"}
        native:
          list-mode: lax
          files: ["${base-path}/native/**", "!$test"]
          allow: [ssg/internal/, ssg/engine, ssg/native]
          deny: [{pkg: ssg/, desc: "native is below the resources that install it"}]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
