# Nav2 Jazzy's navigation_launch.py on our base. nav2.launch.py uses it, with use_sim_time.
#
# The base is round, 0.3 m in radius, and holonomic. It obeys up to 0.7 m/s and 1.2 rad/s, and
# accelerates at 1.75 m/s² and 3 rad/s². The bridge publishes /map and map -> odom, so there is no
# map server and no AMCL. It takes Twist and TwistStamped alike on /cmd_vel.

bt_navigator:
  ros__parameters:
    robot_base_frame: base_footprint
    navigators: [navigate_to_pose]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator
    default_nav_to_pose_bt_xml: $(find-pkg-share sbench_ros)/config/nav2/navigate_to_pose.xml
    # In milliseconds, and generous, since Nav2 shares its cores with the simulator.
    default_server_timeout: 2000
    wait_for_service_timeout: 10000

planner_server:
  ros__parameters:
    costmap_update_timeout: 5.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      allow_unknown: false  # Unknown cells are outside the house.
      tolerance: 0.2

controller_server:
  ros__parameters:
    controller_frequency: 10.0  # Odometry comes at 15 Hz.
    costmap_update_timeout: 5.0
    failure_tolerance: 1.0
    min_x_velocity_threshold: 0.001
    min_y_velocity_threshold: 0.001
    min_theta_velocity_threshold: 0.001
    progress_checker_plugins: [progress_checker]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.2
      movement_time_allowance: 10.0
    # Loose, because our navigator closes the last 0.6 m and turns to the exact heading.
    goal_checker_plugins: [goal_checker]
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.25
      yaw_goal_tolerance: 3.15
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_mppi_controller::MPPIController
      motion_model: Omni
      model_dt: 0.1
      time_steps: 30
      batch_size: 1000
      vx_max: 0.49  # On a diagonal, the two make the top speed.
      vx_min: -0.49
      vy_max: 0.49
      wz_max: 1.2
      ax_max: 1.75
      ax_min: -1.75
      ay_max: 1.75
      ay_min: -1.75
      az_max: 3.0
      transform_tolerance: 0.5
      # None of these asks the base to face forwards. It looks round only at its stops.
      critics:
        - ConstraintCritic
        - CostCritic
        - GoalCritic
        - PathAlignCritic
        - PathFollowCritic
        - TwirlingCritic

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_footprint
      # The base halts 0.3 m from an obstacle. The rest allows for the size of a cell.
      robot_radius: 0.33
      footprint_padding: 0.0
      # The first transform comes with the first episode, and a context's clock runs very fast.
      initial_transform_timeout: 1000000.0
      rolling_window: true
      width: 4
      height: 4
      resolution: 0.05
      update_frequency: 5.0
      publish_frequency: 2.0
      always_send_full_costmap: true
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          max_obstacle_height: 1.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
        cost_scaling_factor: 5.0

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_footprint
      robot_radius: 0.33
      footprint_padding: 0.0
      initial_transform_timeout: 1000000.0
      resolution: 0.05
      track_unknown_space: true
      update_frequency: 5.0  # The planner waits for one update at the start of each goal.
      publish_frequency: 1.0
      always_send_full_costmap: true
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_subscribe_transient_local: true
      # Open doors and drawers are in the scan, and not in the map.
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          max_obstacle_height: 1.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
        cost_scaling_factor: 5.0

velocity_smoother:
  ros__parameters:
    max_velocity: [0.49, 0.49, 1.2]
    min_velocity: [-0.49, -0.49, -1.2]
    max_accel: [1.75, 1.75, 3.0]
    max_decel: [-1.75, -1.75, -3.0]
    velocity_timeout: 0.5

collision_monitor:
  ros__parameters:
    base_frame_id: base_footprint
    odom_frame_id: odom
    base_shift_correction: false  # Each step has its own scan.
    source_timeout: 1.0
    observation_sources: [scan]
    scan:
      type: scan
      topic: /scan
    polygons: [approach]
    approach:
      type: circle
      # The scan sees whole cells, so a base that is 0.3 m from an obstacle can read 0.25 m.
      radius: 0.24
      action_type: approach
      time_before_collision: 0.6
      min_points: 4

behavior_server:
  ros__parameters:
    robot_base_frame: base_footprint
    behavior_plugins: [wait]
    wait:
      plugin: nav2_behaviors::Wait

# The robot never docks, but the bring-up starts this server, which fails without a kind of dock.
docking_server:
  ros__parameters:
    dock_plugins: [unused]
    unused:
      plugin: opennav_docking::SimpleChargingDock
