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
  </extensions>
</registry>
