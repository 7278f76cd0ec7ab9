# Settings for a Dask cluster that runs only certify. Name this file in DASK_CONFIG, for the
# scheduler and for each worker. Dask then spends less time on watching itself.
distributed:
  admin:
    tick:
      interval: 500ms
    system-monitor:
      interval: 5s
      gil:
        enabled: false
  worker:
    profile:
      enabled: false
