<!--
  Each goal starts with empty costmaps. Since the last one, the robot may have been teleported, a
  door may have been shut, and the house may be another. No recovery moves the base.
-->
<root BTCPP_format="4" main_tree_to_execute="NavigateAfresh">
  <BehaviorTree ID="NavigateAfresh">
    <RecoveryNode number_of_retries="2">
      <Sequence>
        <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
        <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
        <PipelineSequence>
          <RateController hz="1.0">
            <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"
                               error_code_id="{compute_path_error_code}"/>
          </RateController>
          <FollowPath path="{path}" controller_id="FollowPath"
                      error_code_id="{follow_path_error_code}"/>
        </PipelineSequence>
      </Sequence>
      <Wait wait_duration="1.0"/>
    </RecoveryNode>
  </BehaviorTree>
</root>
