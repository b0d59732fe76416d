<?xml version="1.0" encoding="UTF-8"?>
<!-- Extensions that Debian 12's vk.xml and headers are too old to know, in as much of vk.xml's schema as the generator
     reads. It declares their types in api.h. What a newer vk.xml states itself is ignored here. -->
<registry>
  <types>
    <type category="enum" name="VkDepthBiasRepresentationEXT"/>
    <type category="struct" name="VkDepthBiasInfoEXT" tag="1000283001">
      <member><type>float</type> <name>depthBiasConstantFactor</name></member>
      <member><type>float</type> <name>depthBiasClamp</name></member>
      <member><type>float</type> <name>depthBiasSlopeFactor</name></member>
    </type>
    <type category="struct" name="VkDepthBiasRepresentationInfoEXT" tag="1000283002">
      <member><type>VkDepthBiasRepresentationEXT</type> <name>depthBiasRepresentation</name></member>
      <member><type>VkBool32</type> <name>depthBiasExact</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceDepthBiasControlFeaturesEXT" tag="1000283000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>depthBiasControl</name></member>
      <member><type>VkBool32</type> <name>leastRepresentableValueForceUnormRepresentation</name></member>
      <member><type>VkBool32</type> <name>floatRepresentation</name></member>
      <member><type>VkBool32</type> <name>depthBiasExact</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceVertexAttributeDivisorPropertiesKHR" tag="1000525000"
          structextends="VkPhysicalDeviceProperties2">
      <member><type>uint32_t</type> <name>maxVertexAttribDivisor</name></member>
      <member><type>VkBool32</type> <name>supportsNonZeroFirstInstance</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT" tag="1000499000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>dynamicRenderingUnusedAttachments</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceNestedCommandBufferFeaturesEXT" tag="1000451000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>nestedCommandBuffer</name></member>
      <member><type>VkBool32</type> <name>nestedCommandBufferRendering</name></member>
      <member><type>VkBool32</type> <name>nestedCommandBufferSimultaneousUse</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceNestedCommandBufferPropertiesEXT" tag="1000451001"
          structextends="VkPhysicalDeviceProperties2">
      <member><type>uint32_t</type> <name>maxCommandBufferNestingLevel</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceMaintenance6FeaturesKHR" tag="1000545000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>maintenance6</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceMaintenance6PropertiesKHR" tag="1000545001"
          structextends="VkPhysicalDeviceProperties2">
      <member><type>VkBool32</type> <name>blockTexelViewCompatibleMultipleLayers</name></member>
      <member><type>uint32_t</type> <name>maxCombinedImageSamplerDescriptorCount</name></member>
      <member><type>VkBool32</type> <name>fragmentShadingRateClampCombinerInputs</name></member>
    </type>
    <type category="struct" name="VkBindMemoryStatusKHR" tag="1000545002">
      <member><type>VkResult</type>* <name>pResult</name></member>
    </type>
    <type category="struct" name="VkBindDescriptorSetsInfoKHR" tag="1000545003">
      <member><type>VkShaderStageFlags</type> <name>stageFlags</name></member>
      <member><type>VkPipelineLayout</type> <name>layout</name></member>
      <member><type>uint32_t</type> <name>firstSet</name></member>
      <member><type>uint32_t</type> <name>descriptorSetCount</name></member>
      <member>const <type>VkDescriptorSet</type>* <name>pDescriptorSets</name></member>
      <member><type>uint32_t</type> <name>dynamicOffsetCount</name></member>
      <member>const <type>uint32_t</type>* <name>pDynamicOffsets</name></member>
    </type>
    <type category="struct" name="VkPushConstantsInfoKHR" tag="1000545004">
      <member><type>VkPipelineLayout</type> <name>layout</name></member>
      <member><type>VkShaderStageFlags</type> <name>stageFlags</name></member>
      <member><type>uint32_t</type> <name>offset</name></member>
      <member><type>uint32_t</type> <name>size</name></member>
      <member>const <type>void</type>* <name>pValues</name></member>
    </type>
    <type category="struct" name="VkPushDescriptorSetInfoKHR" tag="1000545005">
      <member><type>VkShaderStageFlags</type> <name>stageFlags</name></member>
      <member><type>VkPipelineLayout</type> <name>layout</name></member>
      <member><type>uint32_t</type> <name>set</name></member>
      <member><type>uint32_t</type> <name>descriptorWriteCount</name></member>
      <member>const <type>VkWriteDescriptorSet</type>* <name>pDescriptorWrites</name></member>
    </type>
    <type category="struct" name="VkPushDescriptorSetWithTemplateInfoKHR" tag="1000545006">
      <member><type>VkDescriptorUpdateTemplate</type> <name>descriptorUpdateTemplate</name></member>
      <member><type>VkPipelineLayout</type> <name>layout</name></member>
      <member><type>uint32_t</type> <name>set</name></member>
      <member>const <type>void</type>* <name>pData</name></member>
    </type>
    <type category="struct" name="VkSetDescriptorBufferOffsetsInfoEXT" tag="1000545007">
      <member><type>VkShaderStageFlags</type> <name>stageFlags</name></member>
      <member><type>VkPipelineLayout</type> <name>layout</name></member>
      <member><type>uint32_t</type> <name>firstSet</name></member>
      <member><type>uint32_t</type> <name>setCount</name></member>
      <member>const <type>uint32_t</type>* <name>pBufferIndices</name></member>
      <member>const <type>VkDeviceSize</type>* <name>pOffsets</name></member>
    </type>
    <type category="struct" name="VkBindDescriptorBufferEmbeddedSamplersInfoEXT" tag="1000545008">
      <member><type>VkShaderStageFlags</type> <name>stageFlags</name></member>
      <member><type>VkPipelineLayout</type> <name>layout</name></member>
      <member><type>uint32_t</type> <name>set</name></member>
    </type>
    <type category="struct" name="VkMemoryMapInfoKHR" tag="1000271000">
      <member><type>VkMemoryMapFlags</type> <name>flags</name></member>
      <member><type>VkDeviceMemory</type> <name>memory</name></member>
      <member><type>VkDeviceSize</type> <name>offset</name></member>
      <member><type>VkDeviceSize</type> <name>size</name></member>
    </type>
    <type category="struct" name="VkMemoryUnmapInfoKHR" tag="1000271001">
      <member><type>VkFlags</type> <name>flags</name></member>
      <member><type>VkDeviceMemory</type> <name>memory</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceShaderExpectAssumeFeaturesKHR" tag="1000544000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>shaderExpectAssume</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceShaderFloatControls2FeaturesKHR" tag="1000528000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>shaderFloatControls2</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR" tag="1000558000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>shaderRelaxedExtendedInstruction</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceShaderSubgroupRotateFeaturesKHR" tag="1000416000"
          structextends="VkPhysicalDeviceFeatures2">
      <member><type>VkBool32</type> <name>shaderSubgroupRotate</name></member>
      <member><type>VkBool32</type> <name>shaderSubgroupRotateClustered</name></member>
    </type>
  </types>

  <commands>
    <command name="vkCmdSetLineStippleKHR" alias="vkCmdSetLineStippleEXT"/>
    <command name="vkGetCalibratedTimestampsKHR" alias="vkGetCalibratedTimestampsEXT"/>
    <command name="vkGetPhysicalDeviceCalibrateableTimeDomainsKHR" alias="vkGetPhysicalDeviceCalibrateableTimeDomainsEXT"/>
    <command>
      <proto><type>void</type> <name>vkCmdSetDepthBias2EXT</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param>const <type>VkDepthBiasInfoEXT</type>* <name>pDepthBiasInfo</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkCmdBindDescriptorSets2KHR</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param>const <type>VkBindDescriptorSetsInfoKHR</type>* <name>pInfo</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkCmdPushConstants2KHR</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param>const <type>VkPushConstantsInfoKHR</type>* <name>pInfo</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkCmdPushDescriptorSet2KHR</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param>const <type>VkPushDescriptorSetInfoKHR</type>* <name>pInfo</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkCmdPushDescriptorSetWithTemplate2KHR</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param>const <type>VkPushDescriptorSetWithTemplateInfoKHR</type>* <name>pInfo</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkCmdSetDescriptorBufferOffsets2EXT</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param>const <type>VkSetDescriptorBufferOffsetsInfoEXT</type>* <name>pInfo</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkCmdBindDescriptorBufferEmbeddedSamplers2EXT</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param>const <type>VkBindDescriptorBufferEmbeddedSamplersInfoEXT</type>* <name>pInfo</name></param>
    </command>
    <command successcodes="VK_SUCCESS">
      <proto><type>VkResult</type> <name>vkMapMemory2KHR</name></proto>
      <param><type>VkDevice</type> <name>device</name></param>
      <param>const <type>VkMemoryMapInfoKHR</type>* <name>pInfo</name></param>
      <param><type>void</type>** <name>ppData</name></param>
    </command>
    <command successcodes="VK_SUCCESS">
      <proto><type>VkResult</type> <name>vkUnmapMemory2KHR</name></proto>
      <param><type>VkDevice</type> <name>device</name></param>
      <param>const <type>VkMemoryUnmapInfoKHR</type>* <name>pInfo</name></param>
    </command>
  </commands>

  <extensions>
    <extension name="VK_EXT_depth_bias_control" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkDepthBiasInfoEXT"/>
        <type name="VkDepthBiasRepresentationInfoEXT"/>
        <type name="VkPhysicalDeviceDepthBiasControlFeaturesEXT"/>
        <command name="vkCmdSetDepthBias2EXT"/>
      </require>
    </extension>
    <extension name="VK_EXT_dynamic_rendering_unused_attachments" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkPhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT"/>
      </require>
    </extension>
    <extension name="VK_EXT_nested_command_buffer" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkPhysicalDeviceNestedCommandBufferFeaturesEXT"/>
        <type name="VkPhysicalDeviceNestedCommandBufferPropertiesEXT"/>
      </require>
    </extension>
    <extension name="VK_KHR_maintenance6" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkPhysicalDeviceMaintenance6FeaturesKHR"/>
        <type name="VkPhysicalDeviceMaintenance6PropertiesKHR"/>
        <type name="VkBindMemoryStatusKHR"/>
        <type name="VkBindDescriptorSetsInfoKHR"/>
        <type name="VkPushConstantsInfoKHR"/>
        <type name="VkPushDescriptorSetInfoKHR"/>
        <type name="VkPushDescriptorSetWithTemplateInfoKHR"/>
        <type name="VkSetDescriptorBufferOffsetsInfoEXT"/>
        <type name="VkBindDescriptorBufferEmbeddedSamplersInfoEXT"/>
        <command name="vkCmdBindDescriptorSets2KHR"/>
        <command name="vkCmdPushConstants2KHR"/>
        <command name="vkCmdPushDescriptorSet2KHR"/>
        <command name="vkCmdPushDescriptorSetWithTemplate2KHR"/>
        <command name="vkCmdSetDescriptorBufferOffsets2EXT"/>
        <command name="vkCmdBindDescriptorBufferEmbeddedSamplers2EXT"/>
      </require>
    </extension>
    <extension name="VK_KHR_map_memory2" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkMemoryMapInfoKHR"/>
        <type name="VkMemoryUnmapInfoKHR"/>
        <command name="vkMapMemory2KHR"/>
        <command name="vkUnmapMemory2KHR"/>
      </require>
    </extension>

    <!-- These are newer names for extensions whose structures they share. -->
    <extension name="VK_KHR_calibrated_timestamps" type="device" requires="VK_EXT_calibrated_timestamps">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <command name="vkGetCalibratedTimestampsKHR"/>
        <command name="vkGetPhysicalDeviceCalibrateableTimeDomainsKHR"/>
      </require>
    </extension>
    <extension name="VK_KHR_index_type_uint8" type="device" requires="VK_EXT_index_type_uint8">
      <require><enum name="SPEC_VERSION" value="1"/></require>
    </extension>
    <extension name="VK_KHR_line_rasterization" type="device" requires="VK_EXT_line_rasterization">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <command name="vkCmdSetLineStippleKHR"/>
      </require>
    </extension>
    <extension name="VK_KHR_load_store_op_none" type="device" requires="VK_EXT_load_store_op_none">
      <require><enum name="SPEC_VERSION" value="1"/></require>
    </extension>
    <extension name="VK_KHR_vertex_attribute_divisor" type="device" requires="VK_EXT_vertex_attribute_divisor">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkPhysicalDeviceVertexAttributeDivisorPropertiesKHR"/>
      </require>
    </extension>
    <extension name="VK_KHR_shader_expect_assume" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkPhysicalDeviceShaderExpectAssumeFeaturesKHR"/>
      </require>
    </extension>
    <extension name="VK_KHR_shader_float_controls2" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkPhysicalDeviceShaderFloatControls2FeaturesKHR"/>
      </require>
    </extension>
    <extension name="VK_KHR_shader_relaxed_extended_instruction" type="device">
      <require>
        <enum name="SPEC_VERSION" value="1"/>
        <type name="VkPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR"/>
      </require>
    </extension>
    <extension name="VK_KHR_shader_subgroup_rotate" type="device">
      <require>
        <enum name="SPEC_VERSION" value="2"/>
        <type name="VkPhysicalDeviceShaderSubgroupRotateFeaturesKHR"/>
      </require>
    </extension>
  </extensions>
</registry>
