population: 6
iterations: 3
budget: equal
patience: null
dataset:
  name: trnsys49
  path: null
  shipped: trnsys49.csv
  how_to_get: null
  sheet: null
  encoding: null
  decimal: null
  missing: []
  where: []
  target: energy_consumption
  unit: null
  targets: []
  inputs: []
  drop: []
  keep: []
  categories: []
  temperature: null
  timestamp: []
  date_format: null
  start: null
  year: null
  timezone: null
  file_timezone: null
  stamps: null
  repeats: null
  resample: null
  quantity: null
  weather: null
  weather_sheet: null
  weather_encoding: null
  weather_decimal: null
  weather_timestamp: []
  weather_date_format: null
  weather_timezone: null
  weather_stamps: null
  weather_repeats: null
  holidays: null
  calendar: []
  calendar_date_format: null
  exclude: []
  genuine: []
  test_path: null
split:
  kind: auto
  test_size: 0.3
  folds: 5
  stretch_days: 28
  test_from: null
  per_run: false
  outer_folds: 5
  repeats: 1
features:
  scenario: all
  hour: true
  weekday: true
  working_day: true
  season: true
  smoothed_temperature: true
  select: false
  price: 0.02
  stepwise: true
preprocess:
  scaler: standard
  scale_target: true
  impute: median
  nearby_days: true
  outliers: false
horizon: null
issued: null
seed: 0
model:
  name: svr
  _target_: energy_tune.models.svr.SvrModel
  costly: false
  correct_errors: true
  reseed: true
  weigh_inputs: true
  for_meters: true
  search_rows: 12000
  fit_rows: null
  meter_rows:
    C:
      low: 0.1
      high: 10.0
      log: true
      integer: false
      choices: null
    gamma:
      low: 0.01
      high: 1.0
      log: true
      integer: false
      choices: null
    epsilon: 0.1
  many_rows:
    C:
      low: 1.0
      high: 100.0
      log: true
      integer: false
      choices: null
    gamma:
      low: 0.0001
      high: 0.1
      log: true
      integer: false
      choices: null
    epsilon: 0.1
  few_rows:
    C:
      low: 0.1
      high: 10000.0
      log: true
      integer: false
      choices: null
    gamma:
      low: 0.0001
      high: 10.0
      log: true
      integer: false
      choices: null
    epsilon:
      low: 0.001
      high: 0.5
      log: true
      integer: false
      choices: null
  space: {}
optimizer:
  name: hoa
  _target_: energy_tune.optimizers.hoa.hiking
  frame:
  - -100.0
  - 100.0
  batch: false
  max_angle: 50
  max_sweep: 2
  angle_unit: radians
runs: 2
fitness: r2
evaluation: auto
resolution: 0.001
refit: false
